#include "agent/deck.h"

#include "base/memory.h"

// A row's number has a bit for each card dealt, a bit above those, and perhaps this one.
enum { LATER_ROUND = 2 << SMALL_DECK };

static void fill_row(Deal *row, uint32_t cards, uint32_t dealt, uint32_t round) {
    uint32_t untried[SMALL_DECK], count = 0;
    for (uint32_t card = 0; card < cards; card++)
        if (!(dealt >> card & 1))
            untried[count++] = card;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t next = 1U << cards | (count == 1 ? LATER_ROUND : round | dealt | 1U << untried[i]);
        for (uint32_t column = i; column < DEAL_COLUMNS; column += count)
            row[column] = (Deal){next * DEAL_COLUMNS, untried[i], round ? cards : cards - count};
    }
}

Deal *deals_new(uint32_t largest) {
    Deal *deals = NEW(Deal, 2 * LATER_ROUND * DEAL_COLUMNS);
    for (uint32_t round = 0; round <= LATER_ROUND; round += LATER_ROUND)
        for (uint32_t cards = 1; cards <= largest; cards++)
            for (uint32_t dealt = 0; dealt < 1U << cards; dealt++)
                fill_row(deals + (round | 1U << cards | dealt) * DEAL_COLUMNS, cards, dealt, round);
    return deals;
}

// In a first round, the only places disturbed are the back and those that its cards came from.
void deck_open(StateCell *state, PairCell *pairs, uint32_t first, uint32_t end) {
    uint32_t back = first + (state->deck & DECK_GATHERED ? 0 : state->deck);
    for (uint32_t place = back; place < end; place++) {
        uint32_t card = pairs[place].card;
        if (back > first && card < back)
            pairs[card].card = card;
        pairs[place].card = place;
    }
    state->deck = end - first;
}
