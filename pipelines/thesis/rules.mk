include .source/common/rules.mk

DRAW := $(HERE)/figures
PRINTED := $(HERE)/printed
comma := ,

# Simulations

PRIMES := 2 3 5 7 11 13 17 19 23 29
PAIRS := $(foreach x,$(PRIMES),$(addprefix halton:bases=$x+,$(filter-out $x,$(PRIMES))))
CELLS := 2 3 4 5 7 10 15 20 30 50 100
PLANE := gridworld-continuous
THESIS := ras halton:bases=2+3 halton:bases=3+5 halton:bases=5+13
each = $(addprefix --strategy=,$1)

goal := gridworld --target 3 --emit trials $(call each,ras ldas frontier)
cover := gridworld --cover --emit trials $(call each,ras ldas frontier)
visits := gridworld --cover --emit visits $(call each,ras ldas)
plane-goal := $(PLANE) --target 3 --emit trials $(call each,$(THESIS) ldas)
plane-cover := $(PLANE) --cover --emit trials $(call each,$(THESIS) ldas)
# The settings that reproduce two tables, where the stated ones do not.
cover.refit := gridworld --from 1 --cover --emit trials $(call each,ras ldas)
plane-goal.refit := $(PLANE):noise=0.0001 --target 3 --emit trials $(call each,$(THESIS))
# Both keep the thesis's cells, so that scrambling is all that differs.
primes := $(PLANE) --cover --emit trials \
	$(call each,$(PAIRS:=$(comma)cells=5) $(PAIRS:=$(comma)cells=5$(comma)scramble))
# The coarsest cells can trap a walk, so these trials are cut off and judged by their median.
cells := $(PLANE) --cover --steps 20000 --emit trials \
	$(call each,ras $(addprefix ldas:cells=,$(CELLS)) $(addprefix halton:cells=,$(CELLS)))

EXPERIMENTS := goal cover plane-goal plane-cover
TABLES := $(EXPERIMENTS) cover.refit plane-goal.refit
$(TABLES:=.csv.gz) visits.csv.gz: %.csv.gz: $(HERE)/walk settings/TRIALS settings/SEED $(TOOLS)
	echo $< $($*) | $(call SHARDED,"$$TRIALS")

primes.csv.gz cells.csv.gz: %.csv.gz: $(HERE)/walk settings/SURVEY_TRIALS settings/SEED $(TOOLS)
	echo $< $($*) | $(call SHARDED,"$$SURVEY_TRIALS")

%.summary.csv: %.csv.gz
	stats $< -c steps --by strategy --quantiles 0.5 --quiet $(SAVE)

%.histogram.csv: %.csv.gz
	stats $< -c steps --by strategy --emit histogram --bins 80 $(SAVE)

visits.summary.csv: visits.csv.gz
	stats $< -c first --by strategy,state $(SAVE)

cover.survival.csv: cover.csv.gz
	stats $< --by strategy --emit survival $(SAVE)

# Exact answers, points and single walks: each file is one command's output.

goal.law := hitting gridworld --target 3 --tail 1e-5
goal.exact := hitting gridworld --target 3 --emit summary --quantiles 0.9999
cover.law := hitting gridworld --cover --tail 1e-5
cover.exact := hitting gridworld --cover --emit summary
starts.law := hitting gridworld --target 3 --each-start --steps 4000 | \
	awk -F, 'NR == 1 || $$3 < 20 || $$3 % 20 == 0'
two-ras.law := hitting twostate --target 2 --strategy ras --steps 8
two-ras.exact := hitting twostate --target 2 --strategy ras --emit summary
two-ldas.law := hitting twostate --target 2 --strategy ldas --steps 8
two-ldas.exact := hitting twostate --target 2 --strategy ldas --emit summary
model := world gridworld
polar := lowdisc halton:bases=2+7907 -n 2000
halton := lowdisc halton:bases=2+3 -n 256
discrepancy := lowdisc halton:bases=2+3 -n 256 --emit discrepancy
cube := lowdisc hypercube:dim=3
path := explore $(PLANE) --strategy halton:bases=2+3 --steps 150

OUTPUTS := $(foreach name,goal cover two-ras two-ldas,$(name).law $(name).exact) \
	starts.law model polar halton discrepancy cube path
$(OUTPUTS:=.csv): %.csv: $(TOOLS)
	$($*) $(SAVE)

# Tables

$(TABLES:=.table.csv): %.table.csv: $(HERE)/beside.awk %.summary.csv $(PRINTED)/tables.csv
	$(AWK) $* $(SAVE)

heat.csv: $(HERE)/heat.awk visits.summary.csv $(PRINTED)/heat.csv
	$(AWK) $(SAVE)

appendix.csv: $(HERE)/appendix.awk model.csv $(PRINTED)/appendix.csv
	$(AWK) $(SAVE)

walls.gp: $(HERE)/walls.awk model.csv
	$(AWK) $(SAVE)

# A column for each key of the strategy.
primes.keys.csv cells.keys.csv: %.keys.csv: $(HERE)/keys.awk %.summary.csv
	$(AWK) $*.summary.csv $(SAVE)

facts.csv: $(HERE)/facts.awk $(OUTPUTS:=.csv) $(TABLES:=.summary.csv) heat.csv appendix.csv \
		primes.keys.csv cells.keys.csv
	$(AWK) $(SAVE)

# Figures, under the thesis's numbers

HISTOGRAMS := 2.6 2.7 2.8 2.9 3.6 3.7 3.8 3.9 3.10 3.11 3.12 3.13
FIGURES := $(HISTOGRAMS) 2.1 2.2 2.3 2.4 2.5 2.10 3.1 3.2 3.3 3.4 3.5 B.1 C.1 \
	two-states headline cells primes scrambled

2.1.svg: $(DRAW)/two-states.gp
two-states.svg: $(DRAW)/laws.gp two-ras.law.csv two-ldas.law.csv
2.3.svg 2.4.svg 2.5.svg: $(DRAW)/laws.gp goal.law.csv starts.law.csv
2.2.svg 3.3.svg 3.4.svg: walls.gp $(DRAW)/maze.gp path.csv
2.10.svg: walls.gp $(DRAW)/heat.gp heat.csv
3.1.svg 3.2.svg 3.5.svg: $(DRAW)/points.gp polar.csv halton.csv
B.1.svg: $(DRAW)/cube.gp cube.csv
C.1.svg: $(DRAW)/collision.gp
cells.svg: $(DRAW)/cells.gp cells.keys.csv
primes.svg scrambled.svg: $(DRAW)/primes.gp primes.keys.csv plane-cover.summary.csv
primes.svg scrambled.svg: WITH = primes = "$(PRIMES)"
$(HISTOGRAMS:=.svg): $(DRAW)/histogram.gp $(EXPERIMENTS:=.histogram.csv) \
	$(EXPERIMENTS:=.summary.csv) goal.law.csv cover.law.csv $(PRINTED)/tables.csv
$(HISTOGRAMS:=.svg): WITH = figures = "$(HISTOGRAMS)"
headline.svg: $(DRAW)/headline.gp cover.survival.csv cover.summary.csv

$(FIGURES:=.svg):
	$(PLOT)

report.html: $(FIGURES:=.svg) $(TABLES:=.table.csv) appendix.csv
