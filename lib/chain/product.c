// Each entry takes its terms in order, however the work is cut up, so every processor gives the
// same bits. A BLAS does not: its kernels differ in their rounding, and on a processor newer than
// itself it can be four times slower than this.
#include "chain/product.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "chain/lanes.h"
#include "chain/wide.h"

// A tile of C stays in registers, a strip of B in the first cache, and a band of A in the second.
enum { TILE_ROWS = 6, TILE_COLUMNS = 8, STRIP_ROWS = 256, BAND_ROWS = 96, WIDE_BAND_ROWS = 16 };

enum { TERMS_WORTH_A_TILE = 64 };

typedef double TileRow[TILE_COLUMNS];

// Only `rows` by `columns` of the tile are wanted. The rest is worked on copies, and dropped.
typedef struct {
    const double *a;
    double *c;
    size_t rows, inner, columns;
} Tile;

WIDEST_REGISTERS static void add_terms(const double *const *a, TileRow *b, size_t inner, double *c,
                                       size_t stride) {
    TileRow sums[TILE_ROWS];
    EACH_LANE(i, TILE_ROWS)
        EACH_LANE(j, TILE_COLUMNS)
            sums[i][j] = c[i * stride + j];
    for (size_t k = 0; k < inner; k++)
        EACH_LANE(i, TILE_ROWS)
            EACH_LANE(j, TILE_COLUMNS)
                sums[i][j] += a[i][k] * b[k][j];
    EACH_LANE(i, TILE_ROWS)
        EACH_LANE(j, TILE_COLUMNS)
            c[i * stride + j] = sums[i][j];
}

INLINED void copy_rows(double *to, size_t to_stride, const double *from, size_t from_stride,
                       size_t rows, size_t columns) {
    for (size_t i = 0; i < rows; i++, to += to_stride, from += from_stride)
        if (columns == TILE_COLUMNS)
            memcpy(to, from, sizeof(TileRow));
        else
            EACH_LANE(j, TILE_COLUMNS)
                if (j < columns)
                    to[j] = from[j];
}

INLINED void multiply_tile(const Product *p, Tile tile, TileRow *strip) {
    const double *a[TILE_ROWS];
    EACH_LANE(i, TILE_ROWS)
        a[i] = tile.a + MIN(i, tile.rows - 1) * p->a_stride;
    bool is_whole = tile.rows == TILE_ROWS && tile.columns == TILE_COLUMNS;
    double spare[TILE_ROWS * TILE_COLUMNS];
    if (!is_whole) {
        memset(spare, 0, sizeof spare);
        copy_rows(spare, TILE_COLUMNS, tile.c, p->c_stride, tile.rows, tile.columns);
    }
    add_terms(a, strip, tile.inner, is_whole ? tile.c : spare,
              is_whole ? p->c_stride : TILE_COLUMNS);
    if (!is_whole)
        copy_rows(tile.c, p->c_stride, spare, TILE_COLUMNS, tile.rows, tile.columns);
}

static void multiply_rows(const Product *p, size_t begin, size_t end) {
    _Alignas(64) TileRow strip[STRIP_ROWS];
    for (size_t k = 0; k < p->inner; k += STRIP_ROWS)
        for (size_t j = 0; j < p->columns; j += TILE_COLUMNS) {
            Tile tile = {.inner = MIN(p->inner - k, STRIP_ROWS),
                         .columns = MIN(p->columns - j, TILE_COLUMNS)};
            if (tile.columns < TILE_COLUMNS)
                memset(strip, 0, tile.inner * sizeof *strip);
            copy_rows((double *)strip, TILE_COLUMNS, (const double *)p->b + k * p->b_stride + j,
                      p->b_stride, tile.inner, tile.columns);
            for (size_t i = begin; i < end; i += TILE_ROWS) {
                tile.a = (const double *)p->a + i * p->a_stride + k;
                tile.c = (double *)p->c + i * p->c_stride + j;
                tile.rows = MIN(end - i, TILE_ROWS);
                multiply_tile(p, tile, strip);
            }
        }
}

static void multiply_band(void *context, size_t band, size_t worker) {
    (void)worker;
    const Product *p = context;
    unsigned mode = flush_subnormals();
    multiply_rows(p, band * BAND_ROWS, MIN(p->rows, (band + 1) * BAND_ROWS));
    restore_subnormals(mode);
}

static void multiply_plainly(const Product *p) {
    const double *a = p->a, *b = p->b;
    double *c = p->c;
    for (size_t i = 0; i < p->rows; i++)
        for (size_t k = 0; k < p->inner; k++)
            for (size_t j = 0; j < p->columns; j++)
                c[i * p->c_stride + j] += a[i * p->a_stride + k] * b[k * p->b_stride + j];
}

void product_add(const Product *product) {
    if (product->rows * product->inner * product->columns < TERMS_WORTH_A_TILE)
        multiply_plainly(product);
    else
        parallel_for((product->rows + BAND_ROWS - 1) / BAND_ROWS, multiply_band, (void *)product);
}

static void multiply_wide_band(void *context, size_t band, size_t worker) {
    (void)worker;
    const Product *p = context;
    for (size_t i = band * WIDE_BAND_ROWS; i < MIN(p->rows, (band + 1) * WIDE_BAND_ROWS); i++) {
        Wide *c = (Wide *)p->c + i * p->c_stride;
        for (size_t k = 0; k < p->inner; k++) {
            Wide a = ((const Wide *)p->a)[i * p->a_stride + k];
            const Wide *b = (const Wide *)p->b + k * p->b_stride;
            for (size_t j = 0; a.digits != 0 && j < p->columns; j++)
                c[j] = wide_add(c[j], wide_multiply(a, b[j]));
        }
    }
}

void product_add_wide(const Product *product) {
    size_t bands = (product->rows + WIDE_BAND_ROWS - 1) / WIDE_BAND_ROWS;
    parallel_for(bands, multiply_wide_band, (void *)product);
}
