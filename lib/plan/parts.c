#include "plan/parts.h"

#include "base/hints.h"
#include "plan/improve.h"
#include "plan/reach.h"

// A part with fewer moves costs so little that it is solved to the last digits.
enum { FEW_MOVES = 1 << 15, LOOK_AHEAD = 16 };

typedef struct {
    const Mdp *mdp;
    double gamma;
    const Accuracy *accuracy;
    double *value;
    uint32_t *choice;
    uint32_t *place; // each state's number in the part at hand; NONE outside it
} Whole;

// A part as a problem of its own, in the form that is quickest to sweep. The values of later parts
// are in its rewards, the discount is a chance of stopping, and no pair returns to its own state.
typedef struct {
    Mdp mdp;
    uint32_t *origin; // each pair's number in the whole
} Part;

// 1 - γ P(state | pair), which is 0 if the pair never leaves.
static double chance_of_leaving(const Mdp *mdp, double gamma, uint32_t state, uint32_t pair) {
    double elsewhere = mdp->stop[pair];
    bool returns = false;
    for (uint32_t m = mdp->first_move[pair]; m < mdp->first_move[pair + 1]; m++) {
        returns |= mdp->next[m] == state;
        elsewhere += mdp->next[m] == state ? 0 : mdp->probability[m];
    }
    return returns ? (1 - gamma) + gamma * elsewhere : 1;
}

double value_on_leaving(const Mdp *mdp, double gamma, uint32_t state, uint32_t pair,
                        const double *value) {
    double ahead = 0, leaving = chance_of_leaving(mdp, gamma, state, pair);
    for (uint32_t m = mdp->first_move[pair]; m < mdp->first_move[pair + 1]; m++)
        if (mdp->next[m] != state)
            ahead += mdp->probability[m] * value[mdp->next[m]];
    return leaving > 0 ? (mdp->reward[pair] + gamma * ahead) / leaving : -INFINITY;
}

static void solve_alone(Whole *whole, uint32_t state) {
    const Mdp *mdp = whole->mdp;
    double gamma = mdp_discount(mdp, state, whole->gamma);
    Best best = {0, NONE};
    for (uint32_t p = mdp->first_pair[state]; p < mdp->first_pair[state + 1]; p++) {
        double q = value_on_leaving(mdp, gamma, state, p, whole->value);
        if (best.pair == NONE || q > best.value)
            best = (Best){q, p};
    }
    whole->value[state] = best.value;
    whole->choice[state] = best.pair;
}

static void add_pair(Part *part, const Whole *whole, uint32_t state, uint32_t pair) {
    const Mdp *mdp = whole->mdp;
    double gamma = mdp_discount(mdp, state, whole->gamma);
    double leaving = chance_of_leaving(mdp, gamma, state, pair), weight = gamma / leaving;
    if (leaving == 0 || mdp->reward[pair] == -INFINITY)
        return;
    double ahead = 0, outside = mdp->stop[pair];
    for (uint32_t m = mdp->first_move[pair]; m < mdp->first_move[pair + 1]; m++) {
        uint32_t next = mdp->next[m];
        if (whole->place[next] == NONE) {
            ahead += mdp->probability[m] * whole->value[next];
            outside += mdp->probability[m];
        } else if (next != state && weight * mdp->probability[m] > 0) {
            mdp_add_move(&part->mdp, whole->place[next], weight * mdp->probability[m]);
        }
    }
    part->origin[part->mdp.pair_count] = pair;
    mdp_end_pair(&part->mdp, (mdp->reward[pair] + gamma * ahead) / leaving,
                 ((1 - gamma) + gamma * outside) / leaving);
}

// With room for those members.
static Part part_new(const Mdp *mdp, const uint32_t *members, uint32_t count) {
    size_t pairs = 0, moves = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t first = mdp->first_pair[members[i]], end = mdp->first_pair[members[i] + 1];
        pairs += end - first;
        moves += mdp->first_move[end] - mdp->first_move[first];
    }
    return (Part){mdp_new(count, pairs, moves), NEW(uint32_t, pairs)};
}

// Members may be scattered, so what each will need is fetched in stages, ahead of its turn.
INLINED void prefetch_members(const Mdp *mdp, const uint32_t *members) {
    __builtin_prefetch(&mdp->first_pair[members[LOOK_AHEAD]]);
    uint32_t pair = mdp->first_pair[members[LOOK_AHEAD / 2]];
    __builtin_prefetch(&mdp->first_move[pair]);
    __builtin_prefetch(&mdp->reward[pair]);
    __builtin_prefetch(&mdp->stop[pair]);
    uint32_t move = mdp->first_move[mdp->first_pair[members[LOOK_AHEAD / 4]]];
    __builtin_prefetch(&mdp->next[move]);
    __builtin_prefetch(&mdp->probability[move]);
    __builtin_prefetch(&mdp->probability[move] + 8);
}

static void part_fill(Part *part, Whole *whole, const uint32_t *members, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        whole->place[members[i]] = i;
    mdp_clear(&part->mdp);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t state = members[i];
        if (i + LOOK_AHEAD < count)
            prefetch_members(whole->mdp, members + i);
        for (uint32_t p = whole->mdp->first_pair[state]; p < whole->mdp->first_pair[state + 1]; p++)
            add_pair(part, whole, state, p);
        mdp_end_state(&part->mdp);
    }
}

static void part_free(Part *part) {
    mdp_free(&part->mdp);
    free(part->origin);
}

// Marks the states where value seems to come from: those with the best reward per stop.
static void find_sources(const Mdp *mdp, bool *source, uint32_t *choice) {
    double best = -INFINITY;
    for (uint32_t p = 0; p < mdp->pair_count; p++)
        if (mdp->stop[p] > 0 && mdp->reward[p] / mdp->stop[p] > best)
            best = mdp->reward[p] / mdp->stop[p];
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        choice[s] = mdp->first_pair[s];
        for (uint32_t p = mdp->first_pair[s]; p < mdp->first_pair[s + 1]; p++)
            if (mdp->stop[p] > 0 && mdp->reward[p] / mdp->stop[p] == best) {
                source[s] = true;
                choice[s] = p;
            }
    }
}

// Sorts the members by distance from the sources, so that one sweep carries value all the way out,
// and has each choose the way there. Returns the greatest distance.
static uint32_t arrange(Whole *whole, const Part *part, uint32_t *members) {
    uint32_t count = part->mdp.state_count;
    Reach reach = reach_new(&part->mdp, NULL);
    bool *reached = NEW(bool, count);
    uint32_t *choice = NEW(uint32_t, count), *order = NEW(uint32_t, count);
    find_sources(&part->mdp, reached, choice);
    uint32_t depth =
        reach_approach(&reach, (Approach){.reached = reached, .choice = choice, .order = order});
    for (uint32_t i = 0, end = count; i < count; i++) {
        if (!reached[i])
            order[--end] = i;
        if (!whole->accuracy->exact || whole->choice[members[i]] == NONE)
            whole->choice[members[i]] = part->origin[choice[i]];
    }
    for (uint32_t i = 0; i < count; i++)
        order[i] = members[order[i]];
    memcpy(members, order, count * sizeof *members);
    free(order);
    free(choice);
    free(reached);
    reach_free(&reach);
    return depth;
}

// As if moves to later states stayed put, and every step took twice as long. Too low a guess is
// soon raised, but too high a one would lure the policy into loops.
static void guess_values(const Mdp *mdp, const uint32_t *choice, uint32_t begin, double *value) {
    for (uint32_t s = begin; s < mdp->state_count; s++) {
        double sum = 2 * mdp->reward[choice[s]], weight = 2 * mdp->stop[choice[s]];
        for (uint32_t m = mdp->first_move[choice[s]]; m < mdp->first_move[choice[s] + 1]; m++)
            if (mdp->next[m] < s) {
                sum += mdp->probability[m] * value[mdp->next[m]];
                weight += mdp->probability[m];
            }
        value[s] = weight > 0 ? sum / weight : 0;
    }
}

// Walks tend to circle near the sources, so those states are the slowest to settle, and all others
// wait for them. They get many sweeps of their own first, for the price of a few whole ones.
static void start_values(const Mdp *mdp, uint32_t *choice, double *value) {
    enum { HEAD = 128 };
    guess_values(mdp, choice, 0, value);
    if (mdp->state_count < 8 * HEAD)
        return;
    Bellman bellman = mdp_bellman(mdp, 1);
    bool moving = true;
    for (uint32_t sweep = 0; sweep < 8 * (mdp->state_count / HEAD) && moving; sweep++) {
        double before = value[0];
        for (uint32_t s = 0; s < HEAD; s++) {
            Best best = backup_state(&bellman, s, value);
            value[s] = best.value;
            choice[s] = best.pair;
        }
        moving = value[0] != before;
    }
    guess_values(mdp, choice, HEAD, value);
}

static void solve_together(Whole *whole, uint32_t *members, uint32_t count) {
    Part part = part_new(whole->mdp, members, count);
    part_fill(&part, whole, members, count);
    uint32_t depth = arrange(whole, &part, members);
    part_fill(&part, whole, members, count);
    double *value = NEW(double, count);
    uint32_t *choice = NEW(uint32_t, count);
    for (uint32_t s = 0; s < part.mdp.state_count; s++) {
        choice[s] = part.mdp.first_pair[s];
        for (uint32_t p = part.mdp.first_pair[s]; p < part.mdp.first_pair[s + 1]; p++)
            if (part.origin[p] == whole->choice[members[s]])
                choice[s] = p;
    }
    Accuracy accuracy = *whole->accuracy;
    if (mdp_move_count(whole->mdp) < FEW_MOVES)
        accuracy.horizon = INFINITY;
    // Sweep for about as long as elimination would take, which grows with the part's width.
    size_t most_sweeps = MIN(400 + 12 * (size_t)(count / (depth + 1)), 8000);
    start_values(&part.mdp, choice, value);
    if (accuracy.exact || !iterate_in_order(&part.mdp, &accuracy, most_sweeps, value, choice))
        improve_policy(&part.mdp, &accuracy, value, choice);
    for (uint32_t i = 0; i < count; i++) {
        whole->value[members[i]] = value[i];
        whole->choice[members[i]] = part.origin[choice[i]];
        whole->place[members[i]] = NONE;
    }
    free(value);
    free(choice);
    part_free(&part);
}

void solve_parts(const Mdp *mdp, double gamma, const Accuracy *accuracy, double *value,
                 uint32_t *choice) {
    Whole whole = {mdp, gamma, accuracy, value, choice, NEW(uint32_t, mdp->state_count)};
    memset(whole.place, 0xFF, mdp->state_count * sizeof *whole.place);
    Components components = mdp_components(mdp, NULL);
    for (uint32_t c = 0; c < components.count; c++) {
        uint32_t *members = components.members + components.first[c];
        uint32_t count = components.first[c + 1] - components.first[c];
        if (count == 1)
            solve_alone(&whole, members[0]);
        else
            solve_together(&whole, members, count);
    }
    components_free(&components);
    free(whole.place);
}
