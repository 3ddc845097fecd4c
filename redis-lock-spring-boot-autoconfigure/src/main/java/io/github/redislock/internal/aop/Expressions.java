package io.github.redislock.internal.aop;

import io.github.redislock.internal.Text;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.context.expression.BeanFactoryResolver;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.expression.ExpressionException;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.Assign;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.FunctionReference;
import org.springframework.expression.spel.ast.Indexer;
import org.springframework.expression.spel.ast.InlineMap;
import org.springframework.expression.spel.ast.MethodReference;
import org.springframework.expression.spel.ast.Projection;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.Selection;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.StandardEvaluationContext;
import org.springframework.expression.spel.support.StandardTypeLocator;

/**
 * Parses the SpEL of one method. It refuses early what SpEL would silently treat as null, or would fail on only when
 * the method is called.
 */
final class Expressions {
    private final Map<String, Integer> positions = new HashMap<>();
    private final BeanFactory beans;
    private final ClassLoader classLoader;

    Expressions(Declaration declaration, BeanFactory beans) {
        this.beans = beans;
        this.classLoader = declaration.beanClass().getClassLoader();
        for (Method method : List.of(declaration.annotated(), declaration.implementation())) {
            @Nullable String[] names = new DefaultParameterNameDiscoverer().getParameterNames(method);
            for (int i = 0; names != null && i < names.length; i++) {
                String name = names[i];
                if (name != null) {
                    positions.putIfAbsent(name, i);
                }
            }
        }
        for (int i = 0; i < declaration.annotated().getParameterCount(); i++) {
            positions.putIfAbsent("p" + i, i);
            positions.putIfAbsent("a" + i, i);
        }
    }

    /** @param label the attribute and its text, to begin messages with */
    record Parsed(String label, Function<@Nullable Object[], @Nullable Object> function) {

        @Nullable
        Object valueFor(@Nullable Object[] arguments) {
            try {
                return function.apply(arguments);
            } catch (ExpressionException e) {
                throw new IllegalArgumentException(label + " failed: " + e.getSimpleMessage(), e);
            }
        }
    }

    Parsed parseCondition(String text) {
        return parse("condition", text, (label, context) -> {});
    }

    /** For an expression whose value becomes part of a name. */
    Parsed parsePart(String attribute, String text) {
        return parse(attribute, text, (label, context) -> {
            KeyPrinting printing = new KeyPrinting(label);
            context.setTypeConverter(printing);
            context.setMethodResolvers(List.of(printing));
        });
    }

    private Parsed parse(String attribute, String text, BiConsumer<String, StandardEvaluationContext> setUp) {
        String label = attribute + " " + Text.quote(text);
        if (text.isBlank()) {
            throw new IllegalArgumentException(label + " is blank");
        }
        SpelExpression expression;
        try {
            expression = new SpelExpressionParser().parseRaw(text);
        } catch (ExpressionException | IllegalStateException e) {
            throw new IllegalArgumentException(label + " is not valid SpEL: " + e.getMessage(), e);
        }
        SpelNode root = expression.getAST();
        check(label, root, false, false);
        if (root instanceof VariableReference) {
            int position = positionOf(label, root);
            return new Parsed(label, arguments -> arguments[position]);
        }
        StandardEvaluationContext shared = new StandardEvaluationContext();
        shared.setBeanResolver(new BeanFactoryResolver(beans));
        shared.setTypeLocator(new StandardTypeLocator(classLoader));
        setUp.accept(label, shared);
        // Creates the lazy delegates now, so that calls only read them.
        shared.applyDelegatesTo(new StandardEvaluationContext());
        return new Parsed(label, arguments -> expression.getValue(new Arguments(shared, arguments)));
    }

    /**
     * @param qualified whether a bare word here has a meaning: after a dot, or as a map's key
     * @param perElement whether this is inside a selection or projection, where the element is the subject
     */
    private void check(String label, SpelNode node, boolean qualified, boolean perElement) {
        if (node instanceof VariableReference || node instanceof FunctionReference) {
            if (!(perElement && node.toStringAST().equals("#this"))) {
                positionOf(label, node);
            }
        } else if (node instanceof Assign) {
            throw new IllegalArgumentException(label + " assigns a value. To compare, write ==");
        } else if ((node instanceof PropertyOrFieldReference || node instanceof MethodReference)
                && !qualified
                && !perElement) {
            String word = node.toStringAST();
            throw new IllegalArgumentException(label + " has the bare word " + word + ". Write #" + word
                    + " for an argument, or quote it as text");
        }
        for (int i = 0; i < node.getChildCount(); i++) {
            check(
                    label,
                    node.getChild(i),
                    (node instanceof CompoundExpression && i > 0)
                            || node instanceof Indexer
                            || node instanceof InlineMap,
                    perElement || node instanceof Selection || node instanceof Projection);
        }
    }

    private int positionOf(String label, SpelNode variable) {
        Integer position = positions.get(variable.toStringAST().substring(1));
        if (position == null) {
            throw new IllegalArgumentException(label + " uses the unknown variable " + variable.toStringAST()
                    + ". Known are " + new TreeSet<>(positions.keySet())
                    + "; parameters have names only when compiled with -parameters");
        }
        return position;
    }

    private final class Arguments extends StandardEvaluationContext {
        private final @Nullable Object[] values;

        Arguments(StandardEvaluationContext shared, @Nullable Object[] values) {
            this.values = values;
            shared.applyDelegatesTo(this);
        }

        @Override
        public @Nullable Object lookupVariable(String name) {
            Integer position = positions.get(name);
            return position == null ? null : values[position];
        }
    }
}
