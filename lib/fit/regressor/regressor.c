#include "fit/regressor/regressor.h"

void regressor_predict(const Regressor *regressor, const void *model, const float *points,
                       size_t count, float *predictions) {
    if (!model) {
        for (size_t i = 0; i < count; i++)
            predictions[i] = NAN;
    } else if (regressor->averager) {
        Located located = averager_locate(regressor->averager, model, points, count);
        averager_sum(regressor->averager, model, &located, predictions);
        located_free(&located);
    } else {
        regressor->predict(model, points, count, predictions);
    }
}

void group_means(const Examples *examples, const uint32_t *group_of, size_t group_count,
                 float *means) {
    struct Sums {
        double target, weight;
    } *sums = NEW(struct Sums, group_count);
    for (size_t i = 0; i < examples->count; i++) {
        sums[group_of[i]].target += (double)examples->weights[i] * examples->targets[i];
        sums[group_of[i]].weight += examples->weights[i];
    }
    for (size_t group = 0; group < group_count; group++)
        means[group] = (float)(sums[group].target / sums[group].weight);
    free(sums);
}
