// RapidJSON skips blanks and scans strings sixteen bytes at a time.
#include <cstdio>
#include <rapidjson/document.h>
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
    rapidjson::Document document;
    if (document.Parse(text.c_str()).HasParseError())
        return 1;
    rapidjson::StringBuffer buffer;
    rapidjson::Writer<rapidjson::StringBuffer> writer(buffer);
    document.Accept(writer);
    puts(buffer.GetString());
}
