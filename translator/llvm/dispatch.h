// Leaves nothing in an interpreter's dispatch but the jump through a table.
#pragma once

#include <llvm-c/Core.h>

// No pass that simplifies the flow of control may follow, or it would undo this.
void streamline_switches(LLVMModuleRef module);
