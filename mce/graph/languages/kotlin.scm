(class_declaration "interface" name: (_) @name) @definition.interface
(class_declaration name: (_) @name (enum_class_body)) @definition.enum
[(class_declaration name: (_) @name) (object_declaration name: (_) @name)] @definition.class
(type_alias type: (identifier) @name) @definition.type
(function_declaration name: (_) @name) @definition.function
(enum_entry (identifier) @name) @definition.constant
((property_declaration (modifiers (property_modifier) @_modifier) (variable_declaration (identifier) @name)) @definition.constant
 (#eq? @_modifier "const"))
(property_declaration (variable_declaration (identifier) @name)) @definition.variable
(class_parameter ["val" "var"] . (identifier) @name) @definition.variable
