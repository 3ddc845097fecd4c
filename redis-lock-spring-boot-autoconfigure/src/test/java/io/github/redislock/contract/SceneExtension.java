package io.github.redislock.contract;

import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** Gives each test of the contract its {@link Scene}, and checks afterwards that nothing of it is left. */
final class SceneExtension implements ParameterResolver, AfterEachCallback {

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getParameter().getType() == Scene.class;
    }

    @Override
    public Scene resolveParameter(ParameterContext parameter, ExtensionContext context) {
        return sceneOf(context);
    }

    @Override
    public void afterEach(ExtensionContext context) {
        if (context.getExecutionException().isEmpty()) {
            sceneOf(context).awaitNothingLeft();
        }
    }

    private static Scene sceneOf(ExtensionContext context) {
        LockContract contract = (LockContract) context.getRequiredTestInstance();
        // The full stop keeps one test's name from being the start of another's.
        return contract.newScene(context.getRequiredTestMethod().getName() + ".");
    }
}
