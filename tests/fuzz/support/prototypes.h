// What the functions that a guest can call expect, so that most calls get past the first check.
#pragma once

#include <stdint.h>

// A word for each function of the table, with a letter for each argument:
//
//     n  a number               1  the instance            d, f  a double, a float
//     p  room for a result      q  a few numbers           s     a path, a URL or a name
//     h  a descriptor           a  a mapping's address     b     a place that holds one
//     m  protection             w  flags of mmap           u     flags of open
//     c  a callback             o  an array output         x     a guest function
//     v  a var                  r  a place for a var       t     a time
//     g  a message handler      k  a stack                 y     a signature
//     z  as q, or null          i  a folder's descriptor   j     a type and permissions
//     -  nothing
//
// A capital is a resource of some kind. After `=` it is the kind that the function returns.
static const struct prototypes {
    const char *interface, *functions;
} prototypes[] = {
    {"nacl-irt-basic-0.1", "n p p tp - np"},
    {"nacl-irt-clock_get-0.1", "np np"},
    {"nacl-irt-random-0.1", "pnp"},
    {"nacl-irt-dev-getpid-0.1", "p"},
    {"nacl-irt-dev-fdio-0.3", "h hp hh hpnp hpnp hnnp hp hpnp h hn h h hn hp"},
    {"nacl-irt-dev-filename-0.3", "sunp sp sn s s pn s sn sp ss ss ss sn sn spnp st"},
    {"nacl-irt-memory-0.1", "b bnmwhn an"},
    {"nacl-irt-memory-0.2", "b bnmwhn an anm"},
    {"nacl-irt-thread-0.1", "xkn p n"},
    {"nacl-irt-thread-0.2", "xknp"},
    {"nacl-irt-tls-0.1", "n -"},
    {"nacl-irt-futex-0.1", "qnt qnp"},
    {"pnacl-irt-stack-0.1", "n"},
    {"pnacl-irt-calls-0.1", "syx synp"},
    {"pnacl-irt-posix-0.1", "isunp isnp isp isnn isnn isnt isj sis ispnp isn isnis isis s n p "
                            "hpnnp hpnnp hnnp hpnp hnp hp hu hnnn ann hnnq hn "
                            "up nup hpnnp hpnnp hn hp qnt "
                            "hp hp hnz "
                            "p p nn tp - n - a"},
    {"PPB_Core;1.0", "A A - - ncn -"},
    {"PPB_MessageLoop;1.0", "1=M =M =M M M Mcn Mn"},
    {"PPB_Var;1.2", "v v rsn vp v=A rA"},
    {"PPB_VarArrayBuffer;1.0", "rn vp v v"},
    {"PPB_VarArray;1.0", "r rvn vnv v vn"},
    {"PPB_VarDictionary;1.0", "r rvv vvv vv vv rv"},
    {"PPB_Messaging;1.2", "1v 1ngM 1"},
    {"PPB_Console;1.0", "1nv 1nvv"},
    {"PPB_View;1.2", "A Ap A A A Ap A A Ap"},
    {"PPB_Instance;1.0", "1G 1"},
    {"PPB_ImageData;1.0", "- n 1nqn=I I Ip I I"},
    {"PPB_Graphics2D;1.2", "1qn=G G Gpp GIqz Gzq GI Gc Gf G Gfqq"},
    {"PPB_FileSystem;1.0", "1n=S S Snc S"},
    {"PPB_FileRef;1.0", "Ss=R R R rR rR R=R Rnc"},
    {"PPB_FileRef;1.2", "Ss=R R R rR rR R=R Rnc Rddc Rc RRc Rpc Roc"},
    {"PPB_FileIO;1.1", "1=F F FRnc Fpc Fddc Fnpnc Fnpnc Fnc Fc F Fnnoc"},
    {"PPB_URLRequestInfo;1.0", "1=Q Q Qnv Qpn QRnnd"},
    {"PPB_URLLoader;1.0", "1=L L LQc Lc Lpp Lpp L=P Lpnc Lc L"},
    {"PPB_URLResponseInfo;1.0", "P rPn P=R"},
    {"PPB_InputEvent;1.0", "1n 1n 1n E E E E"},
    {"PPB_MouseInputEvent;1.1", "1ndnnq=E E E pE E pE"},
    {"PPB_WheelInputEvent;1.0", "1dnqqn=E E pE pE E"},
    {"PPB_KeyboardInputEvent;1.2", "1ndnnv=E E E rE rE"},
    {"PPB_TouchInputEvent;1.4", "1ndn=E Enq E En pEnn pEnn pEnn"},
    {"PPB_IMEInputEvent;1.0", "1ndvnq=E E rE E En E Epp"},
    {"PPB_Fullscreen;1.0", "1 1n 1p"},
    {"PPB_MouseLock;1.0", "1c 1"},
    {"PPB_MouseCursor;1.0", "1nIz"},
    {"PPB_Gamepad;1.0", "1p"},
    {"PPB_AudioConfig;1.1", "1nn=C 1nn C C C 1"},
    {"PPB_Audio;1.1", "1Cxn=U U U=C U U"},
};

// Calls that give every guest one of each thing to work on. The choices are arguments.c's.
static const struct opening {
    const char *interface;
    uint8_t function, choices[6];
} openings[] = {
    {"nacl-irt-dev-filename-0.3", 0, {0, 2}},
    {"nacl-irt-dev-filename-0.3", 0, {6, 0}},
    {"PPB_MessageLoop;1.0", 0, {0}},
    {"PPB_VarArray;1.0", 0, {0}},
    {"PPB_VarDictionary;1.0", 0, {1}},
    {"PPB_ImageData;1.0", 2, {0, 1, 2}},
    {"PPB_Graphics2D;1.2", 0, {0, 2}},
    {"PPB_Instance;1.0", 0, {0}},
    {"PPB_FileSystem;1.0", 0, {0, 2}},
    {"PPB_FileRef;1.2", 0, {0, 3}},
    {"PPB_FileRef;1.2", 0, {0, 0}},
    {"PPB_FileIO;1.1", 0, {0}},
    {"PPB_FileIO;1.1", 2, {0, 0, 3, 1}},
    {"PPB_URLRequestInfo;1.0", 0, {0}},
    {"PPB_URLRequestInfo;1.0", 2, {0, 0, 0xa0}},
    {"PPB_URLLoader;1.0", 0, {0}},
    {"PPB_URLLoader;1.0", 2, {0, 0, 1}},
    {"PPB_URLLoader;1.0", 6, {0}},
    {"PPB_URLLoader;1.0", 0, {0}},
    {"PPB_FileIO;1.1", 0, {0}},
};
