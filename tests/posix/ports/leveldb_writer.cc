// Opens a database, says so, and at the end of its input adds 1,000 keys that start with its name.
#include <cstdio>
#include <leveldb/db.h>
#include <memory>

int main(int, char **arguments)
{
    leveldb::Options options;
    options.create_if_missing = true;
    leveldb::DB *opened;
    leveldb::Status status = leveldb::DB::Open(options, "database", &opened);
    if (!status.ok()) {
        std::puts(status.ToString().c_str());
        return 1;
    }
    std::unique_ptr<leveldb::DB> database(opened);
    int count = 0;
    std::unique_ptr<leveldb::Iterator> key(database->NewIterator({}));
    for (key->SeekToFirst(); key->Valid(); key->Next())
        count++;
    std::printf("open, with %d keys\n", count);
    std::fflush(stdout);
    while (std::getchar() != EOF)
        continue;
    for (int index = 0; index < 1000 && status.ok(); index++)
        status = database->Put({}, arguments[1] + std::to_string(index), "value");
    return !status.ok();
}
