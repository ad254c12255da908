[(class_declaration name: (_) @name) (trait_declaration name: (_) @name)] @definition.class
(interface_declaration name: (_) @name) @definition.interface
(enum_declaration name: (_) @name) @definition.enum
[(function_definition name: (_) @name) (method_declaration name: (_) @name)] @definition.function
[(const_declaration (const_element . (name) @name)) (enum_case name: (_) @name)] @definition.constant
(property_declaration (property_element name: (variable_name (name) @name))) @definition.variable
(property_promotion_parameter name: (variable_name (name) @name)) @definition.field
