# A toolchain file: cmake --toolchain lib/pnacl/pnacl.cmake

set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR le32)
set(UNIX TRUE)
set(PNACL TRUE)

get_filename_component(PNACL_BIN "${CMAKE_CURRENT_LIST_DIR}/../../bin" ABSOLUTE)
set(CMAKE_C_COMPILER "${PNACL_BIN}/pnacl-cc")
set(CMAKE_CXX_COMPILER "${PNACL_BIN}/pnacl-c++")
set(CMAKE_ASM_COMPILER "${PNACL_BIN}/pnacl-cc") # for files that are empty on this target
set(CMAKE_ASM_COMPILER_ID Clang)
set(CMAKE_CROSSCOMPILING_EMULATOR "${PNACL_BIN}/pnacl-run" CACHE STRING "Runs a pexe")
set(PKG_CONFIG_EXECUTABLE "${CMAKE_CURRENT_LIST_DIR}/pkg-config" CACHE FILEPATH "pkg-config")
find_program(CMAKE_STRIP true)
find_program(CMAKE_AR llvm-ar PATHS @LLVM_PREFIX@/bin NO_DEFAULT_PATH)
find_program(CMAKE_RANLIB llvm-ranlib PATHS @LLVM_PREFIX@/bin NO_DEFAULT_PATH)

execute_process(COMMAND "${CMAKE_C_COMPILER}" --print-prefix OUTPUT_VARIABLE PNACL_PREFIX
                OUTPUT_STRIP_TRAILING_WHITESPACE)
set(CMAKE_INSTALL_PREFIX "${PNACL_PREFIX}" CACHE PATH "Where to install")

# Libraries, headers and packages are sought only under these roots, and so never among the host's.
# Each prefix that the user names becomes a root, unless it is the host's own.
macro(pnacl_add_roots)
  set(PNACL_ROOTS "")
  foreach(pnacl_root ${ARGN})
    get_filename_component(pnacl_root "${pnacl_root}" ABSOLUTE)
    if(NOT pnacl_root MATCHES "^/(usr|usr/local|(usr/)?(lib|share|include)(/.*)?)?$")
      list(APPEND PNACL_ROOTS "${pnacl_root}")
    endif()
  endforeach()
  list(PREPEND CMAKE_FIND_ROOT_PATH ${PNACL_ROOTS})
  list(REMOVE_DUPLICATES CMAKE_FIND_ROOT_PATH)
endmacro()

list(APPEND CMAKE_FIND_ROOT_PATH "${PNACL_PREFIX}" "${CMAKE_CURRENT_LIST_DIR}")
string(REPLACE ":" ";" PNACL_PREFIXES "$ENV{CMAKE_PREFIX_PATH}")
pnacl_add_roots(${CMAKE_PREFIX_PATH} ${PNACL_PREFIXES} ${CMAKE_INSTALL_PREFIX})
get_cmake_property(PNACL_SETTINGS CACHE_VARIABLES)
list(FILTER PNACL_SETTINGS INCLUDE REGEX "_ROOT$") # such as ZLIB_ROOT
list(FILTER PNACL_SETTINGS EXCLUDE REGEX "^CMAKE_")
foreach(pnacl_setting ${PNACL_SETTINGS})
  pnacl_add_roots(${${pnacl_setting}})
endforeach()

# A project may add to CMAKE_PREFIX_PATH after this file has been read.
function(pnacl_watch_prefixes variable access value)
  if(access STREQUAL "MODIFIED_ACCESS")
    pnacl_add_roots(${value})
    set(CMAKE_FIND_ROOT_PATH "${CMAKE_FIND_ROOT_PATH}" PARENT_SCOPE)
  endif()
endfunction()
variable_watch(CMAKE_PREFIX_PATH pnacl_watch_prefixes)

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
