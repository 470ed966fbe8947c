// The learned model and its plans, on small random worlds whose probabilities are eighths, so that
// eight tries of a pair can show it exactly. The truth is plain value iteration on dense arrays.
#include "agent/learning/lookahead.h"
#include "check.h"

enum { STATES = 12, ACTIONS = 3, TRIES = 8, WORLDS = 300, END = STATES };

typedef struct {
    uint32_t next[STATES][ACTIONS][TRIES]; // equally likely; END is `done`
    double reward[STATES][ACTIONS];
    bool known[STATES];
} Truth;

static Truth random_truth(Random *random, double least_reward, bool ends) {
    Truth truth;
    for (uint32_t state = 0; state < STATES; state++) {
        truth.known[state] = state == 0 || random_below(random, 6) > 0;
        for (uint32_t action = 0; action < ACTIONS; action++) {
            truth.reward[state][action] = least_reward + pow(random_unit(random), 4);
            for (uint32_t i = 0; i < TRIES; i++) {
                uint32_t step = random_below(random, 8) ? 0 : 1 + random_below(random, 2);
                uint32_t back = random_below(random, 3) ? 0 : MIN(state, 1);
                bool done = ends && random_below(random, 30) == 0;
                truth.next[state][action][i] = done ? END : MIN(state + step - back, STATES - 1);
            }
        }
    }
    return truth;
}

static void observe(Experience *experience, uint32_t from, uint32_t action, uint32_t to,
                    double reward, bool truncated) {
    experience_enter(experience, (State){.label = from}, 1);
    Choice choice = {.index = action};
    experience_record(experience, &(Transition){{.label = from},
                                                {.label = to},
                                                &choice,
                                                reward,
                                                .done = to == END,
                                                .truncated = truncated});
}

// An unknown state is one try short. Episodes start in state 0.
static void learn(Experience *experience, const Truth *truth) {
    experience_clear(experience);
    experience_enter(experience, (State){.label = 0}, 0);
    for (uint32_t state = 0; state < STATES; state++)
        for (uint32_t action = 0; action < ACTIONS; action++)
            for (uint32_t i = !truth->known[state] && action == 1; i < TRIES; i++)
                observe(experience, state, action, truth->next[state][action][i],
                        truth->reward[state][action], false);
}

typedef enum { WHOLE_WORLD, EXPLOITING, EXPLORING } Problem;

// The T-step value of each state. Exploring is paid for each step that ends outside.
static void solve(const Truth *truth, Problem problem, const Aim *aim, double *value) {
    double before[STATES + 1] = {0};
    for (uint64_t steps = 1; steps <= aim->horizon; steps++) {
        for (uint32_t state = 0; state < STATES; state++) {
            value[state] = -INFINITY;
            for (uint32_t action = 0; action < ACTIONS; action++) {
                double q = problem == EXPLORING ? 0 : truth->reward[state][action];
                for (uint32_t i = 0; i < TRIES; i++) {
                    uint32_t next = truth->next[state][action][i];
                    if (problem == WHOLE_WORLD || next == END || truth->known[next])
                        q += aim->gamma * before[next] / TRIES;
                    else if (problem == EXPLORING)
                        q += (double)steps / TRIES;
                    else
                        q += aim->unknown_pay * (double)(steps - 1) / TRIES;
                }
                value[state] = MAX(value[state], q);
            }
        }
        memcpy(before, value, STATES * sizeof *value);
        before[END] = problem == EXPLORING ? before[0] : 0;
    }
}

static Advice advise(const Experience *experience, uint32_t state, const Aim *aim) {
    Lookahead plan = {0};
    uint32_t number = experience->number[state];
    lookahead_plan(&plan, experience, number, aim, 1);
    CHECK(lookahead_holds(&plan, number, 1) && !lookahead_holds(&plan, number, 2));
    Advice advice = lookahead_advice(&plan, number);
    lookahead_free(&plan);
    return advice;
}

static Aim exploring_aim(uint64_t horizon, double threshold) {
    return (Aim){TRIES,
                 horizon,
                 1,
                 .exploring = true,
                 .worst_pay = -1,
                 .seeks_escape = true,
                 .threshold = threshold};
}

static void test_plans_are_t_step_values(Experience *experience, Random *random, size_t world) {
    Truth truth = random_truth(random, -0.5, world % 2);
    learn(experience, &truth);
    uint64_t horizon = 1 + random_below(random, 400);
    double floor = experience->least_reward, exploiting[STATES], exploring[STATES];
    Aim exploit = {TRIES, horizon, 1, .unknown_pay = floor, .worst_pay = floor};
    Aim explore = exploring_aim(horizon, 1);
    solve(&truth, EXPLOITING, &exploit, exploiting);
    solve(&truth, EXPLORING, &explore, exploring);
    for (uint32_t state = 0; state < STATES; state++) {
        if (!truth.known[state])
            continue;
        CHECK(fabs(advise(experience, state, &exploit).value - exploiting[state]) < 1e-5);
        double steps_inside = -advise(experience, state, &explore).value;
        CHECK(fabs((double)horizon + 1 - steps_inside - exploring[state]) < 1e-5);
    }
}

// Kearns and Singh's lemma: exploiting is within α of the optimum, or else the exploring plan
// escapes with a chance of at least α / Gmax. Counts the cases of each.
static void test_explore_or_exploit(Experience *experience, Random *random, size_t world,
                                    size_t *cases) {
    Truth truth = random_truth(random, 0, world % 2);
    learn(experience, &truth);
    Aim exploit = {TRIES, 5 + random_below(random, 60), .gamma = world % 3 ? 1 : 0.9};
    double optimum[STATES] = {0}, most_return = experience->most_reward * (double)exploit.horizon;
    solve(&truth, WHOLE_WORLD, &exploit, optimum);
    for (uint32_t state = 0; state < STATES; state++) {
        if (!truth.known[state])
            continue;
        double shortfall = optimum[state] - advise(experience, state, &exploit).value;
        CHECK(shortfall > -1e-6);
        Aim explore = exploring_aim(exploit.horizon, shortfall / most_return);
        CHECK(advise(experience, state, &explore).escape >= explore.threshold - 1e-6);
        cases[shortfall > 0.01 * most_return]++;
    }
}

// State 1 is only ever entered as the episode is cut, so it is no way out.
static void test_truncation_is_no_escape(Experience *experience) {
    experience_clear(experience);
    experience_enter(experience, (State){.label = 0}, 0);
    for (uint32_t i = 0; i < ACTIONS * TRIES; i++)
        observe(experience, 0, i % ACTIONS, 1, 0, true);
    Aim explore = exploring_aim(50, 0.05);
    CHECK(advise(experience, 0, &explore).escape == 0);
    observe(experience, 0, 2, 1, 0, false);
    Advice advice = advise(experience, 0, &explore);
    CHECK(advice.action == 2 && advice.escape > 0.98);
}

static void test_counts_of_many_outcomes(Experience *experience) {
    experience_clear(experience);
    for (uint32_t round = 0; round < STATES; round++)
        for (uint32_t to = 0; to <= round; to++) {
            observe(experience, 0, 0, to, 0, false);
            observe(experience, 0, 1, STATES - 1 - to, 0, false);
        }
    const SeenPair *pair = &experience->pairs[experience->states[experience->number[0]].first_pair];
    CHECK(pair->move_count == STATES);
    for (uint32_t to = 0; to < STATES; to++) {
        const SeenMove *move = &experience->moves[pair->first_move + to];
        CHECK(move->next == experience->number[to] && move->count == STATES - to);
    }
}

int main(void) {
    uint32_t first_pair[STATES + 1];
    for (uint32_t state = 0; state <= STATES; state++)
        first_pair[state] = state * ACTIONS;
    Model shape = {.state_count = STATES, .first_pair = first_pair};
    Experience experience = experience_new(&shape);
    Random random = random_stream(1, 0);
    size_t cases[2] = {0};
    for (size_t world = 0; world < WORLDS; world++) {
        test_plans_are_t_step_values(&experience, &random, world);
        test_explore_or_exploit(&experience, &random, world, cases);
    }
    CHECK(cases[0] > WORLDS && cases[1] > WORLDS);
    test_truncation_is_no_escape(&experience);
    test_counts_of_many_outcomes(&experience);
    experience_free(&experience);
}
