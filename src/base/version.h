/* The numbers by which stored files are told apart.  docs/maps.md says what each has changed. */
#pragma once

enum {
    STUDY_FORMAT = 1, /* a study's `format` */
    FIRST_MAP_FORMAT = 1,
    MAP_FORMAT = 2,       /* of the variables and attributes, and of how the stored study is read */
    WORK_FORMAT = 2,      /* of how a work file keeps its tiles; those that do not say have 1 */
    NUMERICS_VERSION = 3, /* raise it with any change that can alter a computed bit */
};

extern const char pendsweep_release[];
extern const char pendsweep_commit[];
