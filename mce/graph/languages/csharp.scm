[(class_declaration name: (_) @name) (struct_declaration name: (_) @name) (record_declaration name: (_) @name)] @definition.class
(interface_declaration name: (_) @name) @definition.interface
(enum_declaration name: (_) @name) @definition.enum
(delegate_declaration name: (_) @name) @definition.type
[(method_declaration name: (_) @name) (constructor_declaration name: (_) @name) (local_function_statement name: (_) @name)] @definition.function
[(property_declaration name: (_) @name) (event_declaration name: (_) @name)] @definition.variable
(record_declaration (parameter_list (parameter name: (_) @name) @definition.variable))
(enum_member_declaration name: (_) @name) @definition.constant
((field_declaration (modifier) @_modifier (variable_declaration (variable_declarator name: (_) @name))) @definition.constant
 (#eq? @_modifier "const"))
(field_declaration (variable_declaration (variable_declarator name: (_) @name))) @definition.variable
(event_field_declaration (variable_declaration (variable_declarator name: (_) @name))) @definition.variable
