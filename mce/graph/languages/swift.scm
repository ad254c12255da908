(class_declaration declaration_kind: "extension" name: (user_type (type_identifier) @name .)) @scope
(class_declaration declaration_kind: "enum" name: (type_identifier) @name) @definition.enum
(class_declaration name: (type_identifier) @name) @definition.class
(protocol_declaration name: (type_identifier) @name) @definition.interface
(typealias_declaration name: (type_identifier) @name) @definition.type
[(function_declaration name: (simple_identifier) @name) (protocol_function_declaration name: (simple_identifier) @name)] @definition.function
(init_declaration "init" @name) @definition.function
(enum_entry name: (simple_identifier) @name) @definition.constant
(source_file (property_declaration (value_binding_pattern "let") name: (pattern (simple_identifier) @name)) @definition.constant)
(property_declaration name: (pattern (simple_identifier) @name)) @definition.variable
(protocol_property_declaration name: (pattern (simple_identifier) @name)) @definition.variable
