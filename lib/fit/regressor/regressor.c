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
