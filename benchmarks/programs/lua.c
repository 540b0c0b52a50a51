// An interpreter: Lua runs the script on standard input. The io, os and package libraries are left
// out, because WASI lacks what they call.
#include "workload.h"

#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>

int main(int argc, char **argv)
{
    static const luaL_Reg libraries[] = {{LUA_GNAME, luaopen_base},
                                         {LUA_MATHLIBNAME, luaopen_math},
                                         {LUA_STRLIBNAME, luaopen_string},
                                         {LUA_TABLIBNAME, luaopen_table}};
    int rounds = parse_rounds(argc, argv);
    lua_State *state = luaL_newstate();
    require(state, "out of memory");
    for (size_t index = 0; index < COUNT_OF(libraries); index++)
        luaL_requiref(state, libraries[index].name, libraries[index].func, true);

    int status = luaL_loadfile(state, NULL);
    if (status == LUA_OK) {
        announce("lua", rounds);
        lua_pushinteger(state, rounds);
        status = lua_pcall(state, 1, 0, 0);
    }
    require(status == LUA_OK, lua_tostring(state, -1));
    lua_close(state);
    return 0;
}
