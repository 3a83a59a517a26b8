# make OUT=folder [HEYOKA=conda environment] folder/PEER-WORKLOAD, such as folder/gsl-CHAIN
OPTIMISE = -O3 -march=native -DNDEBUG
HEADERS = workload.h equations.h timing.h
AUTO_DIR ?= /usr/lib/auto-07p
BUILD_WITH_HEYOKA = $(HEYOKA)/bin/x86_64-conda-linux-gnu-g++ -std=c++23 $(OPTIMISE) -fno-trapping-math -Wno-psabi \
  -DWORKLOAD=$* $< -o $@ -isystem $(HEYOKA)/include -L$(HEYOKA)/lib -Wl,-rpath,$(HEYOKA)/lib \
  -Wl,--allow-shlib-undefined -lheyoka -lfmt -lmp++ -lboost_serialization -lmpfr -lgmp -lquadmath

$(OUT)/reference-%: reference.c $(HEADERS)
	$(CC) -O2 -DWORKLOAD=$* $< -o $@ -lm
$(OUT)/plain-%: plain.c $(HEADERS)
	$(CC) $(OPTIMISE) -DWORKLOAD=$* $< -o $@ -lm
$(OUT)/gsl-%: gsl.c $(HEADERS)
	$(CC) $(OPTIMISE) -DWORKLOAD=$* $< -o $@ -lgsl -lgslcblas -lm
$(OUT)/heyoka-%: heyoka.cpp $(HEADERS)
	$(BUILD_WITH_HEYOKA)
$(OUT)/heyoka_final-%: heyoka.cpp $(HEADERS)
	$(BUILD_WITH_HEYOKA) -DFINAL_STATE_ONLY
$(OUT)/fma_peak: fma_peak.c
	$(CC) $(OPTIMISE) -ffp-contract=fast $< -o $@
$(OUT)/auto_pair: auto_pair.f90
	gfortran -O2 -fopenmp $< $(AUTO_DIR)/lib/*.o -o $@
