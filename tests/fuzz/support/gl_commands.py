"""Prints a C function for each command in protocol/gl.table, which makes one from a fuzzer's input.

Most parameters get a value that passes their check, so that most commands reach the driver.
"""
import runpy
from pathlib import Path

generator = runpy.run_path("scripts/generate-gl")
Form = generator["Form"]
commands = generator["Table"](Path("protocol/gl.table")).commands


def choice(parameter):
    if parameter.check and parameter.check.values:
        values = ", ".join(f"GL_{value}" for value in parameter.check.values)
        return f"put_one_of((const GLenum[]){{{values}}}, {len(parameter.check.values)})"
    return "put_real()" if parameter.type == "GLfloat" else f'put_number("{parameter.name}")'


print('#include "gl/commands.h"\n#include "tests/fuzz/support/gl_commands.h"')
for call in commands:
    print(f"static void put_{call.snake_name}(void)\n{{\n    put_word({call.command});")
    for each in call.words:
        print(f"    {each.native_type} {each.name} = ({each.native_type}){choice(each)};")
    for each in call.having(Form.ARRAY):
        print(f'    put_array("{each.name}", {each.size});')
    if call.having(Form.STRING):
        print("    put_string();")
    print("}")
print("void (*const command_makers[COMMAND_COUNT])(void) = {")
print(*(f"put_{call.snake_name}," for call in commands), "};")
