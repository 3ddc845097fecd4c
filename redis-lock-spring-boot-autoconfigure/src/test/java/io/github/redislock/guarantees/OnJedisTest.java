package io.github.redislock.guarantees;

import io.github.redislock.guarantees.OwnServer.OnJedis;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;

/**
 * The guarantees on Jedis, whose sockets block and carry one batch at a time. {@link BadInputTest} and
 * {@link ScriptTextTest} are left out, as they never reach a client.
 */
@Tag("wide")
class OnJedisTest {

    @Nested
    class Deadlines extends DeadlineTest implements OnJedis {}

    @Nested
    class Fairness extends FairnessTest implements OnJedis {}

    @Nested
    class FullTtl extends FullTtlTest implements OnJedis {}

    @Nested
    class Isolation extends IsolationTest implements OnJedis {}

    @Nested
    class LocksManual extends LocksManualTest implements OnJedis {}

    @Nested
    class LostReplies extends LostReplyTest implements OnJedis {}

    @Nested
    class MixedUse extends MixedUseTest implements OnJedis {}

    @Nested
    class OneHolder extends OneHolderTest implements OnJedis {}

    @Nested
    class Scale extends ScaleTest implements OnJedis {}

    @Nested
    class SeparateJvms extends SeparateJvmsTest implements OnJedis {}

    @Nested
    class Shutdown extends ShutdownTest implements OnJedis {}

    @Nested
    class Traffic extends TrafficTest implements OnJedis {}

    @Nested
    class TrueErrors extends TrueErrorsTest implements OnJedis {}

    @Nested
    class WholeJvm extends WholeJvmTest implements OnJedis {}
}
