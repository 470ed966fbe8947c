#include "fit/vector/policy_file.h"

#include "fit/vector/policy_rows.h"

enum { PARAMETERS_AT_ONCE = 1024 };

typedef struct {
    const QFunction *q;
    Writer *out;
    uint64_t checksum;
    Parameters parameters; // of the model being written
} Writing;

static void write_row(Writing *writing, size_t item, Text name, double value) {
    Buffer *row = writer_row(writing->out);
    put_fields(row, policy_items[item]);
    put_text(row, name);
    put_number(row, value);
    end_row(row);
    writing->checksum = checksum_row(writing->checksum, item, name, value);
}

// A float needs at most nine digits, where its double would be printed with seventeen.
static double fewer_digits(float value) {
    static const double tens[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                  1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                  1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    int power_of_ten = ((int)(bits >> 23 & 0xFF) - 127) * 1233 >> 12; // 1233 / 2^12 is log10(2)
    for (int places = 7 - power_of_ten; places >= 0 && places < (int)COUNT_OF(tens); places++) {
        double rounded = (double)(int64_t)(value * tens[places] + copysign(0.5, value));
        if ((float)(rounded / tens[places]) == value)
            return rounded / tens[places];
    }
    return value;
}

static void put_parameters(void *context, size_t slice, Buffer *rows) {
    const Writing *writing = context;
    size_t first = slice * PARAMETERS_AT_ONCE;
    for (size_t i = first; i < MIN(first + PARAMETERS_AT_ONCE, writing->parameters.count); i++) {
        Parameter parameter = writing->parameters.list[i];
        put_fields(rows, writing->q->regressor->items[parameter.item]);
        if (parameter.index)
            put_integer(rows, parameter.index);
        else
            put_fields(rows, "");
        put_number(rows, fewer_digits(parameter.value));
        end_row(rows);
    }
}

static void write_model(Writing *writing, size_t stage, size_t m) {
    const QFunction *q = writing->q;
    write_row(writing, ITEM_MODEL, q->candidates ? text_of("") : labels_text(&q->action_labels, m),
              (double)stage);
    Parameters *parameters = &writing->parameters;
    parameters->count = 0;
    q->regressor->save(q_model(q, stage, m), parameters);
    for (size_t i = 0; i < parameters->count; i++)
        writing->checksum = checksum_parameter(writing->checksum, parameters->list[i]);
    writer_each(writing->out, (parameters->count + PARAMETERS_AT_ONCE - 1) / PARAMETERS_AT_ONCE,
                put_parameters, writing);
}

static void write_inputs(Writing *writing, size_t item, const Labels *names, size_t first) {
    for (uint32_t i = 0; i < names->count; i++) {
        write_row(writing, item, labels_text(names, i), writing->q->inputs[first + i].centre);
        write_row(writing, ITEM_SCALE, labels_text(names, i), writing->q->inputs[first + i].scale);
    }
}

void fitted_policy_write(const QFunction *q, Writer *out) {
    Writing writing = {q, out, 0, {0}};
    writer_header(out, POLICY_HEADER);
    write_row(&writing, ITEM_FORMAT, text_of(POLICY_FORMAT), MAX(q->regressor->version, 1));
    write_row(&writing, ITEM_REGRESSOR, text_of(q->regressor->variant.name),
              (double)q->stage_count);
    write_row(&writing, ITEM_UNIT, text_of(""), q->unit);
    write_inputs(&writing, ITEM_STATE, &q->state_names, 0);
    write_inputs(&writing, ITEM_CONTROL, &q->action_names, q->state_names.count);
    for (uint32_t i = 0; i < q->action_labels.count; i++)
        write_row(&writing, ITEM_ACTION, labels_text(&q->action_labels, i), i + 1);
    for (size_t i = 0; i < q->choice_count * q->action_names.count; i++)
        write_row(&writing, ITEM_CANDIDATE,
                  labels_text(&q->action_names, i % q->action_names.count), q->candidates[i]);
    for (size_t stage = 0; stage < q->stage_count; stage++)
        for (size_t m = 0; m < q_models_per_stage(q); m++)
            if (q_model(q, stage, m))
                write_model(&writing, stage, m);
    write_row(&writing, ITEM_CHECKSUM, text_of(""), checksum_value(writing.checksum));
    free(writing.parameters.list);
}
