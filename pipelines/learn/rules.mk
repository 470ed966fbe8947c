include .source/common/rules.mk

ifeq ($(value LOG),)
$(error say which log to learn from, as in LOG=visits.csv)
endif

INPUT := settings/LOG $(READING) $(TOOLS)
FITTING := $(INPUT) $(addprefix settings/,GAMMA REGRESSOR SEED)
ON_LOG := $(COMMON)/with-input "$$LOG"
FIT := $(ON_LOG) fitq --gamma "$$GAMMA" --seed "$$SEED" $${REGRESSOR:+--regressor "$$REGRESSOR"}
CAUTIOUS := $${CAUTION:+--caution "$$CAUTION"}

policy.csv: $(FITTING) settings/CAUTION
	$(FIT) $(CAUTIOUS) $(SAVE)

estimate.csv: $(FITTING) settings/CAUTION | policy.csv
	$(FIT) $(CAUTIOUS) --emit summary $(SAVE)

size.csv: $(INPUT) | policy.csv
	$(ON_LOG) world --emit summary --quiet $(SAVE)

values.csv facts.csv verdict.txt &: $(HERE)/verdict.awk estimate.csv size.csv
	$(AWK) $(STATES) >facts.csv.part
	for file in values.csv facts.csv verdict.txt; do mv $$file.part $$file; done

values.svg: $(HERE)/values.gp values.csv
	$(PLOT)

report.html: values.svg

# The rest depends on whether states are labels or vectors, which the policy's header tells.
states.mk: policy.csv
	awk '{ print "STATES :=", /^state,action,value/ ? "labels" : "vectors"; exit }' $< $(SAVE)
include states.mk

ifeq ($(STATES),labels)

q.csv: $(FITTING) settings/CAUTION
	$(FIT) $(CAUTIOUS) --emit q --quiet $(SAVE)

textbook.csv: $(FITTING)
	$(FIT) --caution 0 --emit summary --quiet $(SAVE)

logged.csv: $(FITTING) logged-policy.csv
	$(FIT) --policy - --emit summary --quiet <logged-policy.csv $(SAVE)

COVERAGE := coverage.csv logged-policy.csv busiest.csv thinnest.csv bars.csv evidence.csv
$(COVERAGE) &: $(HERE)/coverage.awk policy.csv q.csv
	$(AWK)
	for file in $(COVERAGE); do mv $$file.part $$file; done

evidence.svg bars.svg: $(HERE)/coverage.gp evidence.csv bars.csv
	$(PLOT)

values.csv facts.csv verdict.txt: textbook.csv logged.csv coverage.csv
report.html: evidence.svg bars.svg busiest.csv thinnest.csv

else

# One quick iteration is enough to have fitq list the log's states under their own names.
ranges.csv: $(INPUT)
	$(ON_LOG) fitq --regressor kernel:k=1 --iterations 1 --emit q --quiet | \
		stats --quantiles 0.01,0.5,0.99 $(SAVE)

coverage.csv: $(HERE)/ranges.awk ranges.csv
	$(AWK) $(SAVE)

report.html: coverage.csv

endif
