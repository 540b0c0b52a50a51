#include "renderer/context.h"

struct context *current;
struct renderer_memory *shared_memory;
