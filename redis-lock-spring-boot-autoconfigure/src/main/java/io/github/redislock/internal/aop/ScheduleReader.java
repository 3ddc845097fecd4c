package io.github.redislock.internal.aop;

import io.github.redislock.internal.aop.CronTicks.Cron;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.springframework.beans.BeansException;
import org.springframework.beans.factory.annotation.BeanFactoryAnnotationUtils;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.beans.factory.config.EmbeddedValueResolver;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.format.annotation.DurationFormat;
import org.springframework.format.datetime.standard.DurationFormatterUtils;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.annotation.Schedules;
import org.springframework.scheduling.support.CronExpression;
import org.springframework.util.StringUtils;
import org.springframework.util.function.SingletonSupplier;

/** Reads a method's {@code @Scheduled} annotations in the way that Spring's scheduler does. */
final class ScheduleReader {
    private final ConfigurableBeanFactory beans;

    ScheduleReader(ConfigurableBeanFactory beans) {
        this.beans = beans;
    }

    static Set<Scheduled> schedulesOf(Declaration declaration) {
        return AnnotatedElementUtils.findMergedRepeatableAnnotations(
                declaration.implementation(), Scheduled.class, Schedules.class);
    }

    Ticks read(Declaration declaration) {
        Set<Scheduled> schedules = schedulesOf(declaration);
        if (schedules.isEmpty()) {
            throw new IllegalArgumentException("oncePerTick needs @Scheduled on the same method");
        }
        String scheduler = resolve(schedules.iterator().next().scheduler());
        Supplier<Clock> clock = SingletonSupplier.of(() -> clockOf(scheduler));
        List<Cron> crons = new ArrayList<>();
        List<Ticks> all = new ArrayList<>();
        for (Scheduled schedule : schedules) {
            String cron = resolve(schedule.cron());
            if (cron.isEmpty()) {
                all.add(fixed(schedule, clock));
            } else if (!cron.equals(Scheduled.CRON_DISABLED)) {
                String zone = resolve(schedule.zone());
                crons.add(new Cron(
                        CronExpression.parse(cron),
                        zone.isBlank()
                                ? null
                                : StringUtils.parseTimeZoneString(zone).toZoneId()));
            }
        }
        if (!crons.isEmpty()) {
            all.add(new CronTicks(crons, clock));
        }
        if (all.size() > 1) {
            throw new IllegalArgumentException(
                    "oncePerTick cannot combine a fixedRate or fixedDelay with another schedule. Use two methods");
        }
        return all.isEmpty() ? new Ticks.None() : all.get(0);
    }

    private Ticks fixed(Scheduled schedule, Supplier<Clock> clock) {
        return duration(schedule.fixedRate(), schedule.fixedRateString(), schedule)
                .<Ticks>map(rate -> new FixedRateTicks(rate, clock))
                .or(() -> duration(schedule.fixedDelay(), schedule.fixedDelayString(), schedule)
                        .map(Ticks.FixedDelay::new))
                .orElseThrow(() -> new IllegalArgumentException(
                        "oncePerTick needs a schedule that repeats: a cron, or a fixedRate or fixedDelay above 0"));
    }

    private Optional<Duration> duration(long amount, String text, Scheduled schedule) {
        String resolved = resolve(text);
        Duration duration = resolved.isEmpty()
                ? Duration.of(amount, schedule.timeUnit().toChronoUnit())
                : DurationFormatterUtils.detectAndParse(
                        resolved,
                        DurationFormat.Unit.fromChronoUnit(schedule.timeUnit().toChronoUnit()));
        return Optional.of(duration).filter(period -> period.compareTo(Duration.ZERO) > 0);
    }

    private String resolve(String text) {
        try {
            return text.isEmpty()
                    ? text
                    : Objects.requireNonNullElse(new EmbeddedValueResolver(beans).resolveStringValue(text), "");
        } catch (BeansException e) {
            throw new IllegalArgumentException("oncePerTick cannot read the schedule: " + e.getMessage(), e);
        }
    }

    /** The scheduler's clock decides when it fires, and gives the zone of a cron expression that has none. */
    private Clock clockOf(String qualifier) {
        TaskScheduler scheduler =
                qualifier.isEmpty() ? beans.getBeanProvider(TaskScheduler.class).getIfUnique() : null;
        try {
            return Objects.requireNonNullElseGet(
                            scheduler,
                            () -> BeanFactoryAnnotationUtils.qualifiedBeanOfType(
                                    beans, TaskScheduler.class, qualifier.isEmpty() ? "taskScheduler" : qualifier))
                    .getClock();
        } catch (BeansException plainExecutor) {
            return Clock.system(ZoneId.systemDefault());
        }
    }
}
