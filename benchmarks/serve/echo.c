// A bare WebSocket echo, on the library that pnacl-serve uses and with the same options. It prints
// its port, and runs until its standard input ends.
#include <civetweb.h>
#include <stdio.h>

static int echo(struct mg_connection *connection, int bits, char *data, size_t size, void *context)
{
    (void)context;
    return mg_websocket_write(connection, bits & 0x0f, data, size) > 0;
}

int main(void)
{
    const char *options[] = {"listening_ports", "127.0.0.1:0", "tcp_nodelay", "1", NULL};
    struct mg_context *context = mg_start(NULL, NULL, options);
    struct mg_server_port listening;
    if (!context || mg_get_server_ports(context, 1, &listening) != 1)
        return 1;
    mg_set_websocket_handler(context, "/", NULL, NULL, echo, NULL, NULL);
    printf("%d\n", listening.port);
    fflush(stdout);
    while (getchar() != EOF)
        continue;
    return 0;
}
