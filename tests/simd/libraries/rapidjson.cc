// RapidJSON skips blanks and scans strings sixteen bytes at a time.
#include <cstdio>
#include <rapidjson/reader.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>
#include <string>

int main()
{
    std::string text = "[0";
    for (size_t length = 0; length < 70; length++)
        text += "," + std::string(length, " \n\t"[length % 3]) + '"' + std::string(length, 'a') +
                "\\n" + std::string(length / 2, 'b') + '"';
    text += "]";
    text.reserve(text.size() + 16);
    rapidjson::StringStream stream(text.c_str());
    rapidjson::StringBuffer buffer;
    rapidjson::Writer<rapidjson::StringBuffer> writer(buffer);
    if (!rapidjson::Reader().Parse(stream, writer))
        return 1;
    puts(buffer.GetString());
}
