// Sound.
#pragma once

#include "sandbox/irt_function.h"

// ppapi_register_thread_creator, which gives the functions that start and join an audio thread.
irt_function register_thread_creator;
