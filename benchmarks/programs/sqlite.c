// A database: SQLite fills, indexes, queries and changes tables in memory.
#include "workload.h"

#include <sqlite3.h>

enum {
    CUSTOMERS = 500,
    ORDERS = 4000
};

static const char schema[] =
    "create table customers(id integer primary key, name text, region integer);"
    "create table orders(id integer primary key, customer integer, cents integer, note text);"
    "create index orders_by_customer on orders(customer);";

static const char queries[] =
    "create index orders_by_note on orders(note);"
    "select region, count(*), sum(cents) from orders join customers on customer = customers.id"
    "  group by region order by region;"
    "select id, note from orders where note like '%a7%' order by cents desc, id limit 20;"
    "select name, (select max(cents) from orders where customer = c.id) from customers c"
    "  order by id;"
    "select max(total) from"
    "  (select sum(cents) over (partition by customer order by id) as total from orders);"
    "select count(distinct substr(note, 1, 9)) from orders;"
    "update orders set cents = cents * 11 / 10, note = upper(note) where id % 3 = 0;"
    "begin; delete from orders where cents % 4 = 0; rollback;"
    "select count(*), sum(cents), min(note) from orders;"
    "drop index orders_by_note; delete from orders; delete from customers;";

static int give_no_randomness(sqlite3_vfs *system, int size, char *bytes)
{
    (void)system;
    for (int index = 0; index < size; index++)
        bytes[index] = 0;
    return size;
}

// Built with SQLITE_OS_OTHER, since WASI has no file locks. A database in memory opens no file.
int sqlite3_os_init(void)
{
    static sqlite3_vfs system = {.iVersion = 1,
                                 .szOsFile = sizeof(sqlite3_file),
                                 .mxPathname = 256,
                                 .zName = "none",
                                 .xRandomness = give_no_randomness};
    return sqlite3_vfs_register(&system, true);
}

int sqlite3_os_end(void)
{
    return SQLITE_OK;
}

static void check(sqlite3 *database, int status)
{
    if (status != SQLITE_OK)
        require(false, sqlite3_errmsg(database));
}

static int fold_row(void *context, int count, char **values, char **names)
{
    (void)names;
    uint64_t *checksum = context;
    for (int column = 0; column < count; column++)
        for (const char *letter = values[column]; letter && *letter; letter++)
            *checksum = fold(*checksum, (unsigned char)*letter);
    return 0;
}

// Runs a statement with two random parameters, `count` times in one transaction.
static void insert(sqlite3 *database, const char *text, int count, uint64_t *random)
{
    sqlite3_stmt *statement;
    check(database, sqlite3_exec(database, "begin", NULL, NULL, NULL));
    check(database, sqlite3_prepare_v2(database, text, -1, &statement, NULL));
    for (int row = 0; row < count; row++) {
        sqlite3_bind_int64(statement, 1, 1 + random_below(random, CUSTOMERS));
        sqlite3_bind_int64(statement, 2, random_bits(random));
        sqlite3_step(statement);
        check(database, sqlite3_reset(statement));
    }
    sqlite3_finalize(statement);
    check(database, sqlite3_exec(database, "commit", NULL, NULL, NULL));
}

int main(int argc, char **argv)
{
    int rounds = parse_rounds(argc, argv);
    sqlite3 *database;
    require(sqlite3_open(":memory:", &database) == SQLITE_OK, "cannot open the database");
    check(database, sqlite3_exec(database, schema, NULL, NULL, NULL));
    announce("sqlite", rounds);

    uint64_t random = 1, checksum = 0;
    for (int round = 0; round < rounds; round++) {
        insert(database, "insert into customers values(null, 'customer ' || ?2, ?1 % 12)",
               CUSTOMERS, &random);
        insert(database, "insert into orders values(null, ?1, ?2 % 99991, printf('item %x', ?2))",
               ORDERS, &random);
        check(database, sqlite3_exec(database, queries, fold_row, &checksum, NULL));
    }
    printf("%016" PRIx64 "\n", checksum);
    return sqlite3_close(database);
}
