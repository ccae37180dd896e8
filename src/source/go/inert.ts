/** The kinds of syntax node that cannot hold a call that runs, and why. Any other kind is followed, or listed as unresolved. */
const REASONS: Readonly<Record<string, string>> = {
  'a type, in which only constants may stand': `array_type channel_type field_declaration field_declaration_list
    function_type generic_type implicit_length_array_type interface_type map_type method_elem negated_type
    parameter_declaration parameter_list parenthesized_type pointer_type qualified_type slice_type struct_type type_alias
    type_arguments type_constraint type_declaration type_elem type_parameter_declaration type_parameter_list type_spec
    variadic_parameter_declaration`,
  'a constant': `const_declaration const_spec escape_sequence false float_literal imaginary_literal int_literal
    interpreted_string_literal interpreted_string_literal_content iota nil raw_string_literal raw_string_literal_content
    rune_literal true`,
  'a name': 'blank_identifier dot field_identifier identifier label_name package_identifier type_identifier',
  "a file's heading": 'import_declaration import_spec import_spec_list package_clause',
  'a jump, or nothing':
    'break_statement comment continue_statement empty_statement fallthrough_statement goto_statement',
  'what the parser leaves of a very long chain of strings': 'unknown_expression',
};

export const INERT: ReadonlySet<string> = new Set(Object.values(REASONS).flatMap((kinds) => kinds.split(/\s+/)));
