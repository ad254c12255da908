[
  (package_declaration) (class_declaration) (interface_declaration) (enum_declaration) (record_declaration)
  (annotation_type_declaration) (annotation_type_element_declaration) (method_declaration)
  (constructor_declaration) (compact_constructor_declaration) (field_declaration) (constant_declaration)
  (enum_constant) (local_variable_declaration) (formal_parameter) (spread_parameter) (catch_formal_parameter)
  (resource) (enhanced_for_statement) (instanceof_expression) (type_pattern) (record_pattern_component)
  (type_parameter) (lambda_expression)
] @declare
(object_creation_expression (class_body) @declare)
(enum_constant (class_body) @declare)

[
  (block) (lambda_expression) (for_statement) (enhanced_for_statement) (catch_clause) (switch_rule)
  (switch_block) (try_with_resources_statement)
] @scope

(import_declaration) @link

[(method_invocation) (object_creation_expression) (explicit_constructor_invocation)] @call
(superclass (_) @extends)
(extends_interfaces (type_list (_) @extends))
(super_interfaces (type_list (_) @implements))
[(type_identifier) (scoped_type_identifier) (field_access) (method_reference)] @reference
(argument_list (identifier) @reference)
(method_invocation object: (identifier) @reference)
(marker_annotation name: (identifier) @reference)
(annotation name: (identifier) @reference)
