# A toolchain file: cmake --toolchain lib/pnacl/pnacl.cmake

set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR le32)
set(UNIX TRUE)
set(PNACL TRUE)

get_filename_component(PNACL_BIN "${CMAKE_CURRENT_LIST_DIR}/../../bin" ABSOLUTE)
set(CMAKE_C_COMPILER "${PNACL_BIN}/pnacl-cc")
set(CMAKE_CXX_COMPILER "${PNACL_BIN}/pnacl-c++")
set(CMAKE_CROSSCOMPILING_EMULATOR "${PNACL_BIN}/pnacl-run" CACHE STRING "Runs a pexe")
find_program(CMAKE_AR llvm-ar PATHS @LLVM_PREFIX@/bin NO_DEFAULT_PATH)
find_program(CMAKE_RANLIB llvm-ranlib PATHS @LLVM_PREFIX@/bin NO_DEFAULT_PATH)

list(APPEND CMAKE_FIND_ROOT_PATH "${CMAKE_CURRENT_LIST_DIR}")
list(APPEND CMAKE_SYSTEM_PREFIX_PATH /)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)

# CMake learns about a compiler by looking for strings in its output. A pexe's are not aligned to
# bytes, so we ask for text where we can, and give the answers where we cannot.
foreach(language C CXX)
  set(CMAKE_${language}_COMPILER_ID_FLAGS_ALWAYS --emit=text)
  set(CMAKE_${language}_SIZEOF_DATA_PTR 4)
  set(CMAKE_${language}_BYTE_ORDER LITTLE_ENDIAN)
  set(CMAKE_${language}_ABI_COMPILED TRUE)
  set(CMAKE_EXECUTABLE_SUFFIX_${language} .pexe)
endforeach()

if(NOT COMMAND check_type_size)
  include(CheckTypeSize)
  macro(check_type_size)
    list(APPEND CMAKE_REQUIRED_LINK_OPTIONS --emit=text)
    _check_type_size(${ARGV})
    list(REMOVE_ITEM CMAKE_REQUIRED_LINK_OPTIONS --emit=text)
  endmacro()
endif()
