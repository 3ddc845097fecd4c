package io.github.redislock.benchmarks;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;

/** Writes results as Markdown. */
final class Table {

    static final String HEADER = """
            | Workload | Figure | Ours | Peers | Ratio | Target | Met |
            | --- | --- | --- | --- | --- | --- | --- |""";

    private Table() {}

    /** One line for each figure. {@code results} lacks the subjects that were left out or failed. */
    static List<String> lines(Row row, Map<Subject, Results> results) {
        List<String> lines = new ArrayList<>();
        for (Figure figure : row.figures()) {
            lines.add("| " + (lines.isEmpty() ? heading(row) : "") + " | " + cells(row, figure, results) + " |");
        }
        return lines;
    }

    static String note(Row row, String text) {
        return "| " + heading(row) + " | " + text.replace("|", "\\|") + " | | | | | |";
    }

    private static String heading(Row row) {
        return "`" + row.name() + "`: " + row.title();
    }

    private static String cells(Row row, Figure figure, Map<Subject, Results> results) {
        Metric metric = figure.metric();
        Predicate<Subject> against = figure.against();
        List<Subject> wanted = row.subjects().stream()
                .skip(1)
                .filter(peer -> against == null || against.test(peer))
                .toList();
        List<Subject> peers = wanted.stream().filter(results::containsKey).toList();
        String peerCell = peers.stream()
                .map(peer -> peer.label() + " " + cell(row, Objects.requireNonNull(results.get(peer)), metric))
                .collect(Collectors.joining("; "));

        Results ours = results.get(row.subjects().get(0));
        if (ours == null) {
            return String.join(" | ", metric.label, "", peerCell, "", figure.target(), "");
        }
        double value = ours.median(metric);
        DoubleStream ratios = peers.stream()
                .mapToDouble(peer -> Objects.requireNonNull(results.get(peer)).median(metric))
                .map(theirs -> metric.moreIsBetter() ? value / theirs : theirs / value);
        double ratio = against == null ? Double.NaN : ratios.min().orElse(Double.NaN);
        String verdict = "";
        if (figure.met() != null && (against == null || !peers.isEmpty())) {
            verdict = figure.met().test(value, ratio) ? "yes" : "**no**";
            verdict += against != null && peers.size() < wanted.size() ? ", without some peers" : "";
        }
        return String.join(
                " | ", metric.label, cell(row, ours, metric), peerCell, ratio(ratio), figure.target(), verdict);
    }

    private static String cell(Row row, Results results, Metric metric) {
        double spread = results.spread(metric);
        boolean cold = row.workload().timed() && results.median(Metric.COMPILING) > Benchmarks.WARM;
        return number(results.median(metric))
                + (results.size() > 1 && Double.isFinite(spread) ? " ±" + Math.round(100 * spread) + "%" : "")
                + (cold ? " †" : "");
    }

    /** Rounds down, so that a near miss does not read as the target. */
    private static String ratio(double ratio) {
        return Double.isFinite(ratio) ? BigDecimal.valueOf(ratio).setScale(2, RoundingMode.DOWN) + "x" : "";
    }

    static String number(double value) {
        if (Math.abs(value) >= 100 || !Double.isFinite(value)) {
            return String.format(Locale.ROOT, "%,.0f", value);
        }
        return new BigDecimal(value, new MathContext(3)).stripTrailingZeros().toPlainString();
    }
}
