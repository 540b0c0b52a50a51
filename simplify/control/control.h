// The passes that change the flow of control. simplify/table.c says what each one does.
#pragma once

#include "simplify/ir/build.h"

// branches.c and indirect_branches.c
pass_function keep_branch_hints, switch_on_table_index, expand_indirect_br;
// exceptions.c, exceptions_by_flag.c and exceptions_by_setjmp.c
pass_function lower_invoke, lower_em_exceptions, pnacl_sjlj_eh;
// asyncify.c and setjmp.c
pass_function lower_em_asyncify, lower_em_setjmp;
