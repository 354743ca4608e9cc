# Conformance cases that miss. Outcome `error` is an undue error; `wrong` is a value that should not be given.
- reason: The case needs the checker switched off, and expressions are always checked.
  outcome: error
  cases:
  - basic/variables/unbound_is_runtime_error
  - basic/functions/unbound_is_runtime_error
  - comparisons/eq_literal/not_eq_list_length
  - comparisons/eq_literal/eq_mixed_types
  - comparisons/eq_literal/eq_list_elem_mixed_types
  - comparisons/ne_literal/ne_mixed_types
  - logic/conditional/mixed_type
  - logic/AND/short_circuit_type_left
  - logic/AND/short_circuit_type_right
  - logic/OR/short_circuit_type_left
  - logic/OR/short_circuit_type_right
  - parse/receiver_function_names/as
  - parse/receiver_function_names/break
  - parse/receiver_function_names/const
  - parse/receiver_function_names/continue
  - parse/receiver_function_names/else
  - parse/receiver_function_names/for
  - parse/receiver_function_names/function
  - parse/receiver_function_names/if
  - parse/receiver_function_names/import
  - parse/receiver_function_names/let
  - parse/receiver_function_names/loop
  - parse/receiver_function_names/package
  - parse/receiver_function_names/namespace
  - parse/receiver_function_names/return
  - parse/receiver_function_names/var
  - parse/receiver_function_names/void
  - parse/receiver_function_names/while
- reason: A raw NUL in the source is refused. The escape \x00 works.
  outcome: error
  cases:
  - comparisons/gt_literal/gt_bytes_one
  - comparisons/gt_literal/gt_bytes_one_to_empty
  - comparisons/gt_literal/not_gt_bytes_sorting
  - comparisons/lte_literal/lte_bytes_empty
  - comparisons/lte_literal/not_lte_bytes_length
  - comparisons/gte_literal/gte_bytes_to_empty
  - comparisons/gte_literal/not_gte_bytes_empty_to_nonempty
  - comparisons/gte_literal/gte_bytes_samelength
  - comparisons/bound/bytes_gt_left_false
- reason: Variable names have no dots.
  outcome: error
  cases:
  - fields/qualified_identifier_resolution/qualified_ident
  - fields/qualified_identifier_resolution/map_field_select
  - fields/qualified_identifier_resolution/qualified_identifier_resolution_unchecked
  - fields/qualified_identifier_resolution/ident_with_longest_prefix_check
- reason: A map literal may hold both 0 and 0u as keys.
  outcome: wrong
  cases:
  - fields/qualified_identifier_resolution/map_value_repeat_key_heterogeneous
