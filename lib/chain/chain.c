#include "chain/chain.h"

#include "base/memory.h"

Chain chain_new(uint32_t count, size_t edges) {
    return (Chain){count, NEW(uint32_t, (size_t)count + 1), NEW(uint32_t, edges),
                   NEW(double, edges), NEW(double, count)};
}

void chain_free(Chain *chain) {
    free(chain->first);
    free(chain->next);
    free(chain->probability);
    free(chain->exit);
}
