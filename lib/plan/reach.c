#include "plan/reach.h"

static bool marked(const bool *flags, uint32_t index) {
    return !flags || flags[index];
}

Reach reach_new(const Mdp *mdp, const bool *among) {
    uint32_t *first = NEW(uint32_t, mdp->state_count + 2);
    for (uint32_t p = 0; p < mdp->pair_count; p++)
        if (marked(among, p))
            for (uint32_t m = mdp->first_move[p]; m < mdp->first_move[p + 1]; m++)
                first[mdp->next[m] + 2]++;
    counts_to_cursors(first, mdp->state_count);
    Reach reach = {mdp, first, NEW(uint32_t, mdp_move_count(mdp)), NEW(uint32_t, mdp->pair_count)};
    for (uint32_t s = 0; s < mdp->state_count; s++)
        for (uint32_t p = mdp->first_pair[s]; p < mdp->first_pair[s + 1]; p++) {
            reach.owner[p] = s;
            if (marked(among, p))
                for (uint32_t m = mdp->first_move[p]; m < mdp->first_move[p + 1]; m++)
                    reach.entering[first[mdp->next[m] + 1]++] = p;
        }
    return reach;
}

void reach_free(Reach *reach) {
    free(reach->first);
    free(reach->entering);
    free(reach->owner);
}

// NONE if no usable pair can end the episode or lead to a state at less than `distance[state]`.
static uint32_t likeliest_nearer(const Mdp *mdp, const Approach *approach, const uint32_t *distance,
                                 uint32_t state) {
    Best best = {0, NONE};
    for (uint32_t p = mdp->first_pair[state]; p < mdp->first_pair[state + 1]; p++) {
        if (!marked(approach->usable, p))
            continue;
        double chance = approach->endings ? mdp->stop[p] : 0;
        for (uint32_t m = mdp->first_move[p]; m < mdp->first_move[p + 1]; m++)
            chance += distance[mdp->next[m]] < distance[state] ? mdp->probability[m] : 0;
        if (chance > best.value)
            best = (Best){chance, p};
    }
    return best.pair;
}

static bool can_end(const Mdp *mdp, const bool *usable, uint32_t state) {
    for (uint32_t p = mdp->first_pair[state]; p < mdp->first_pair[state + 1]; p++)
        if (mdp->stop[p] > 0 && marked(usable, p))
            return true;
    return false;
}

uint32_t reach_approach(const Reach *reach, Approach approach) {
    const Mdp *mdp = reach->mdp;
    uint32_t *distance = NEW(uint32_t, mdp->state_count);
    uint32_t *queue = approach.order ? approach.order : NEW(uint32_t, mdp->state_count);
    uint32_t count = 0;
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        distance[s] = approach.reached[s] ? 0 : NONE;
        if (approach.reached[s])
            queue[count++] = s;
    }
    if (approach.endings)
        for (uint32_t s = 0; s < mdp->state_count; s++)
            if (distance[s] == NONE && can_end(mdp, approach.usable, s)) {
                distance[s] = 1;
                queue[count++] = s;
            }
    for (uint32_t head = 0; head < count && count < mdp->state_count; head++) {
        uint32_t state = queue[head];
        for (uint32_t i = reach->first[state]; i < reach->first[state + 1]; i++) {
            uint32_t pair = reach->entering[i], source = reach->owner[pair];
            if (distance[source] == NONE && marked(approach.usable, pair)) {
                distance[source] = distance[state] + 1;
                queue[count++] = source;
            }
        }
    }
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        approach.reached[s] = distance[s] != NONE;
        if (approach.choice && approach.reached[s] && distance[s] > 0)
            approach.choice[s] = likeliest_nearer(mdp, &approach, distance, s);
    }
    uint32_t furthest = count ? distance[queue[count - 1]] : 0;
    if (!approach.order)
        free(queue);
    free(distance);
    return furthest;
}

// Clears every pair that leads into another state that cannot be left and is not `spared`, and so
// on in turn. Doing this between searches keeps a long corridor from costing a search per state.
static void avoid_dead_ends(const Reach *reach, const bool *spared, bool *usable) {
    const Mdp *mdp = reach->mdp;
    uint32_t *ways_out = NEW(uint32_t, mdp->state_count), *dead = NEW(uint32_t, mdp->state_count);
    uint32_t count = 0;
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        ways_out[s] = spared && spared[s];
        for (uint32_t p = mdp->first_pair[s]; p < mdp->first_pair[s + 1]; p++)
            ways_out[s] += usable[p] && !mdp_stays_put(mdp, s, p);
        if (ways_out[s] == 0)
            dead[count++] = s;
    }
    while (count) {
        uint32_t state = dead[--count];
        for (uint32_t i = reach->first[state]; i < reach->first[state + 1]; i++) {
            uint32_t pair = reach->entering[i], source = reach->owner[pair];
            if (!usable[pair] || source == state)
                continue;
            usable[pair] = false;
            if (--ways_out[source] == 0)
                dead[count++] = source;
        }
    }
    free(ways_out);
    free(dead);
}

void reach_keep_sure(const Reach *reach, const bool *goal, bool *usable) {
    const Mdp *mdp = reach->mdp;
    for (bool changed = true; changed;) {
        avoid_dead_ends(reach, goal, usable);
        bool *reached = COPY(goal, mdp->state_count);
        reach_approach(reach, (Approach){.usable = usable, .endings = true, .reached = reached});
        changed = false;
        for (uint32_t p = 0; p < mdp->pair_count; p++)
            if (usable[p] && !reached[reach->owner[p]]) {
                usable[p] = false;
                changed = true;
            }
        free(reached);
    }
}

static bool leaves_component(const Reach *reach, const Components *components, uint32_t pair) {
    const Mdp *mdp = reach->mdp;
    for (uint32_t m = mdp->first_move[pair]; m < mdp->first_move[pair + 1]; m++)
        if (components->of[mdp->next[m]] != components->of[reach->owner[pair]])
            return true;
    return false;
}

Components reach_keep_loops(const Reach *reach, bool *inside) {
    const Mdp *mdp = reach->mdp;
    for (uint32_t p = 0; p < mdp->pair_count; p++)
        inside[p] &= mdp->stop[p] == 0;
    for (;;) {
        avoid_dead_ends(reach, NULL, inside);
        Components components = mdp_components(mdp, inside);
        bool changed = false;
        for (uint32_t p = 0; p < mdp->pair_count; p++)
            if (inside[p] && leaves_component(reach, &components, p)) {
                inside[p] = false;
                changed = true;
            }
        if (!changed)
            return components;
        components_free(&components);
    }
}

// A state's actions mostly lead to the same few states, and each is listed only once.
Components mdp_components(const Mdp *mdp, const bool *usable) {
    uint32_t *first = NEW(uint32_t, mdp->state_count + 1);
    uint32_t *next = NEW(uint32_t, mdp_move_count(mdp) + 1);
    uint32_t *listed_by = NEW(uint32_t, mdp->state_count);
    uint32_t count = 0;
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        for (uint32_t p = mdp->first_pair[s]; p < mdp->first_pair[s + 1]; p++)
            if (marked(usable, p))
                for (uint32_t m = mdp->first_move[p]; m < mdp->first_move[p + 1]; m++) {
                    uint32_t target = next[count] = mdp->next[m];
                    count += listed_by[target] != s + 1;
                    listed_by[target] = s + 1;
                }
        first[s + 1] = count;
    }
    Components components = components_of((Graph){mdp->state_count, first, next});
    free(first);
    free(next);
    free(listed_by);
    return components;
}
