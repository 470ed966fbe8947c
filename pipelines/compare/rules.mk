include .source/common/rules.mk

report.html: needs.csv value.svg coverage.svg

# Read afresh each time, since a world can be several files. It keeps its date if it is the same.
world.csv.gz: FORCE
	$(COMMON)/with-input "$$WORLD" world | gzip -1n >$@.part || { rm $@.part; exit 1; }
	source $(COMMON)/functions.bash && replace_if_changed $@

size.csv: world.csv.gz $(TOOLS)
	world $< --emit summary $(SAVE)

optimum.csv: world.csv.gz settings/GAMMA $(TOOLS)
	fitq $< --gamma "$$GAMMA" --caution 0 --emit summary $(SAVE)

checkpoints.txt: $(HERE)/checkpoints.awk size.csv optimum.csv settings/STEPS
	$(AWK) $(SAVE)

trials.csv.gz: $(HERE)/trials world.csv.gz checkpoints.txt $(TOOLS) \
		$(addprefix settings/,STRATEGIES TRIALS EPISODE_STEPS GAMMA CAUTION SEED)
	$< --check
	read -ra strategies <<<"$$STRATEGIES"; \
	printf '$< %q\n' "$${strategies[@]}" | $(call SHARDED,"$$TRIALS")

means.csv: trials.csv.gz
	stats $< -c value,pairs,states --by strategy,steps $(SAVE)

curves.csv: $(HERE)/curves.awk means.csv
	$(AWK) $(SAVE)

needs.csv facts.csv verdict.txt lines.gp &: $(HERE)/needs.awk curves.csv size.csv optimum.csv \
		settings/GOAL settings/WORLD
	$(AWK) >facts.csv.part
	for file in needs.csv facts.csv verdict.txt lines.gp; do mv $$file.part $$file; done

value.svg coverage.svg: lines.gp $(HERE)/curves.gp curves.csv
	$(PLOT)
