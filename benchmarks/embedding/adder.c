#include <pnacl_guest.h>

static int add(int left, int right)
{
    return left + right;
}
PNACL_EXPORT(add, "i(ii)");
