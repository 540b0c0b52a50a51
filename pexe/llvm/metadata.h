// Reading LLVM's debug metadata, for most of whose fields the C API has no function.
#pragma once

#include "pexe/llvm/core.h"

// Operands, as llvm/IR/DebugInfoMetadata.h numbers them.
enum {
    METADATA_PARENT_SCOPE = 1,  // of a block, a function, a namespace or a class
    METADATA_VARIABLE_NAME = 1, // this and the next, of a DIGlobalVariable
    METADATA_VARIABLE_TYPE = 3,
    METADATA_NAME = 2,         // of a function, a namespace or a class
    METADATA_LINKAGE_NAME = 3, // this and the next, of a DISubprogram
    METADATA_COMPILE_UNIT = 5,
};

// Null if there is no such operand.
LLVMMetadataRef metadata_operand(LLVMContextRef context, LLVMMetadataRef node, unsigned index);

// An operand that is a string, or else an empty one.
const char *metadata_text(LLVMContextRef context, LLVMMetadataRef node, unsigned index);

// The DISubprogram that a scope is, or lies in.
LLVMMetadataRef metadata_subprogram(LLVMContextRef context, LLVMMetadataRef scope);

// Appends the operands of one module's named metadata to another's.
void metadata_copy_named(LLVMModuleRef from, const char *from_name, LLVMModuleRef to,
                         const char *to_name);

// What llvm.dbg.declare says.
struct declaration_record {
    LLVMValueRef address; // null if it has been lost
    LLVMMetadataRef variable, expression, location;
};

// Calls `visit` for each declaration in a function.
void metadata_visit_declarations(LLVMValueRef function,
                                 void (*visit)(void *context, struct declaration_record record),
                                 void *context);
