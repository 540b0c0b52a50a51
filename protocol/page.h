// The packets that a Pepper module and its page exchange, on the module's standard input and
// output, when it has PNACL_PAGE. The sandbox and the page's script read and write them, and
// neither trusts the other. The host only finds where each packet ends.
//
// A packet is its size in 32 bits, and then that many bytes: a kind, and some values. Numbers are
// little-endian. A value is a byte with its PP_VarType, and then:
//
//     undefined, null        nothing
//     bool, int32            32 bits
//     double                 64 bits
//     string, array buffer   a size in 32 bits, and the bytes; those of a string are UTF-8
//     array                  a count in 32 bits, and the values
//     dictionary             a count in 32 bits, and for each member a string value and a value
#pragma once

enum packet_kind {
    PACKET_MESSAGE = 1, // in either direction: the message
    // To the module
    PACKET_BLOCKING, // a message that must get a PACKET_REPLY
    PACKET_RESPONSE, // a fetch's number; then a pp_result, or else a status, its text, the final
                     // URL, the headers and the body
    // From the module
    PACKET_CREATED, // no values: its DidCreate has succeeded
    PACKET_REPLY,   // the reply, or no value if the module has no handler for blocking messages
    PACKET_LOG,     // a PP_LogLevel, the source or null, and the value
    PACKET_FETCH,   // a new number, the URL, the method and the headers
};

#define PACKET_LIMIT (512U << 20) // bytes
#define PACKET_DEPTH_LIMIT 500    // of arrays and dictionaries within each other

// Where the module's file systems are, among the guest's folders.
#define PAGE_PERSISTENT_FOLDER "/persistent"
#define PAGE_TEMPORARY_FOLDER "/temporary"
