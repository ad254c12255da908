[
  (namespace_definition) (alias_declaration) (optional_parameter_declaration) (variadic_parameter_declaration)
  (for_range_loop) (type_parameter_declaration) (optional_type_parameter_declaration)
  (variadic_type_parameter_declaration)
] @declare
(field_declaration_list (using_declaration) @declare)
(class_specifier body: (_)) @declare

[(template_declaration) (lambda_expression) (for_range_loop) (catch_clause)] @scope

[(using_declaration) (namespace_alias_definition)] @link

(new_expression) @call
(declaration
  type: [(type_identifier) (qualified_identifier) (template_type)] @call
  declarator: (init_declarator value: (argument_list)))
(base_class_clause [(type_identifier) (qualified_identifier) (template_type)] @extends)
(qualified_identifier name: [(type_identifier) (template_type)]) @reference
(argument_list (qualified_identifier) @reference)
