package io.github.redislock.benchmarks;

import java.util.List;

/** A workload and the figures it is judged by. The first subject is the one on trial, and the rest are its peers. */
record Row(String name, String title, Workload workload, List<Subject> subjects, List<Figure> figures) {

    Row(String name, String title, Workload workload, List<Subject> subjects, Figure... figures) {
        this(name, title, workload, subjects, List.of(figures));
    }
}
