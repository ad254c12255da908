(class name: [(constant) @name (scope_resolution name: (_) @name)]) @definition.class
(module name: [(constant) @name (scope_resolution name: (_) @name)]) @definition.module
[(method name: (_) @name) (singleton_method name: (_) @name) (alias name: (identifier) @name)] @definition.function
(assignment left: (constant) @name) @definition.constant
((call !receiver method: (identifier) @_macro arguments: (argument_list (simple_symbol) @name)) @definition.variable
 (#any-of? @_macro "attr_reader" "attr_writer" "attr_accessor"))
((call !receiver method: (identifier) @_macro arguments: (argument_list . (simple_symbol) @name)) @definition.function
 (#any-of? @_macro "define_method" "alias_method" "scope"))
