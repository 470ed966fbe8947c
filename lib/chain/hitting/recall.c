#include "chain/hitting/recall.h"

#include <stddef.h>

static const uint8_t *stored_bits(const Recall *recall, uint32_t memory) {
    return (const uint8_t *)labels_text(&recall->memories, memory).bytes + offsetof(Memory, bits);
}

static bool bit_is_set(const uint8_t *bits, uint32_t bit) {
    return bits[bit / 8] >> bit % 8 & 1;
}

static void flip_bit(uint8_t *bits, uint32_t bit) {
    bits[bit / 8] ^= 1U << bit % 8;
}

static Memory *draft_of(Recall *recall, uint32_t memory) {
    return memcpy(recall->draft, labels_text(&recall->memories, memory).bytes, recall->size);
}

static uint32_t keep_draft(Recall *recall) {
    recall->bytes_used += recall->size;
    return labels_add(&recall->memories, (Text){(const char *)recall->draft, recall->size});
}

// The bytes of all a pair's outcomes.
static Text describe_pair(const Model *model, uint32_t pair, Buffer *bytes) {
    bytes->length = 0;
    for (uint32_t i = model->first_outcome[pair]; i < model->first_outcome[pair + 1]; i++) {
        double fields[] = {model->next[i], model->probability[i], model->reward[i], model->done[i]};
        buffer_append(bytes, (Text){(const char *)fields, sizeof fields});
    }
    return buffer_text(bytes);
}

// Returns how many different actions the state has.
static uint32_t find_twins(Recall *recall, uint32_t state) {
    const Model *model = recall->model;
    uint32_t *eldest = NEW(uint32_t, model_action_count(model, state));
    Labels kinds = {0};
    Buffer bytes = {0};
    for (uint32_t pair = model->first_pair[state + 1]; pair-- > model->first_pair[state];) {
        uint32_t known = kinds.count, kind = labels_add(&kinds, describe_pair(model, pair, &bytes));
        recall->elder_twin[pair] = NONE;
        recall->twins_left[pair] = 1;
        if (kind < known) {
            recall->elder_twin[eldest[kind]] = pair;
            recall->twins_left[pair] += recall->twins_left[eldest[kind]];
        }
        eldest[kind] = pair;
    }
    uint32_t count = kinds.count;
    labels_free(&kinds);
    free(bytes.bytes);
    free(eldest);
    return count;
}

Recall recall_new(const Model *model, const bool *to_see, bool ldas) {
    Recall recall = {.model = model};
    if (to_see) {
        recall.seen_bit = NEW(uint32_t, model->state_count);
        for (uint32_t state = 0; state < model->state_count; state++)
            recall.seen_bit[state] = to_see[state] ? recall.to_see++ : NONE;
    }
    size_t bits = recall.to_see;
    if (ldas) {
        recall.round_bit = NEW(uint32_t, model->state_count);
        recall.elder_twin = NEW(uint32_t, model->pair_count);
        recall.twins_left = NEW(uint32_t, model->pair_count);
        for (uint32_t state = 0; state < model->state_count; state++) {
            bool has_choice =
                model_action_count(model, state) > 1 && find_twins(&recall, state) > 1;
            recall.round_bit[state] = has_choice ? bits : NONE;
            bits += has_choice ? model_action_count(model, state) : 0;
        }
    }
    recall.size = sizeof(Memory) + (bits + 7) / 8;
    recall.draft = allocate(1, recall.size);
    keep_draft(&recall);
    return recall;
}

void recall_free(Recall *recall) {
    labels_free(&recall->memories);
    free(recall->draft);
    free(recall->seen_bit);
    free(recall->round_bit);
    free(recall->elder_twin);
    free(recall->twins_left);
}

uint32_t recall_layer(const Recall *recall, uint32_t memory) {
    uint32_t layer;
    memcpy(&layer, labels_text(&recall->memories, memory).bytes, sizeof layer);
    return layer;
}

uint32_t recall_set_layer(Recall *recall, uint32_t memory, uint32_t layer) {
    if (recall_layer(recall, memory) == layer)
        return memory;
    draft_of(recall, memory)->layer = layer;
    return keep_draft(recall);
}

uint32_t recall_see(Recall *recall, uint32_t memory, uint32_t state) {
    if (bit_is_set(stored_bits(recall, memory), recall->seen_bit[state]))
        return memory;
    Memory *draft = draft_of(recall, memory);
    flip_bit(draft->bits, recall->seen_bit[state]);
    return ++draft->seen == recall->to_see ? NONE : keep_draft(recall);
}

static uint32_t count_untried(const Recall *recall, const uint8_t *bits, uint32_t state) {
    uint32_t untried = 0;
    for (uint32_t i = 0; i < model_action_count(recall->model, state); i++)
        untried += !bit_is_set(bits, recall->round_bit[state] + i);
    return untried;
}

uint32_t recall_try(Recall *recall, uint32_t memory, uint32_t state, uint32_t pair) {
    uint32_t first = recall->round_bit[state];
    if (first == NONE)
        return memory;
    Memory *draft = draft_of(recall, memory);
    flip_bit(draft->bits, first + pair - recall->model->first_pair[state]);
    if (count_untried(recall, draft->bits, state) == 0)
        for (uint32_t i = 0; i < model_action_count(recall->model, state); i++)
            flip_bit(draft->bits, first + i);
    return keep_draft(recall);
}

void recall_choices(const Recall *recall, uint32_t memory, uint32_t state, double *weights) {
    uint32_t actions = model_action_count(recall->model, state), first = recall->round_bit[state];
    memset(weights, 0, actions * sizeof *weights);
    if (first == NONE) {
        weights[0] = 1;
        return;
    }
    const uint8_t *bits = stored_bits(recall, memory);
    uint32_t first_pair = recall->model->first_pair[state];
    double untried = count_untried(recall, bits, state);
    for (uint32_t i = 0; i < actions; i++) {
        uint32_t elder = recall->elder_twin[first_pair + i];
        if (!bit_is_set(bits, first + i) &&
            (elder == NONE || bit_is_set(bits, first + elder - first_pair)))
            weights[i] = recall->twins_left[first_pair + i] / untried;
    }
}
