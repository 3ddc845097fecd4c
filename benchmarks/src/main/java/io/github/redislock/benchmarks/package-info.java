/**
 * Measures this library beside its peers. {@code Benchmarks} starts Redis and one {@code Worker} JVM for each
 * {@code Subject}, has them take turns at the {@code Workload} of each of the {@code Rows}, and prints the {@code Table}.
 */
@NullMarked
package io.github.redislock.benchmarks;

import org.jspecify.annotations.NullMarked;
