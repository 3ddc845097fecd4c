package io.github.redislock.spring.async

import io.github.redislock.LockBusyException
import io.github.redislock.RedisLocked
import io.github.redislock.spring.TestRedis
import io.github.redislock.spring.TestRedis.eventually
import java.io.IOException
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.CoroutineName
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.currentCoroutineContext
import kotlinx.coroutines.delay
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.flow.toList
import kotlinx.coroutines.joinAll
import kotlinx.coroutines.launch
import kotlinx.coroutines.runBlocking
import org.assertj.core.api.Assertions.assertThat
import org.assertj.core.api.Assertions.assertThatThrownBy
import org.junit.jupiter.api.Tag
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.extension.RegisterExtension

@Tag("wide")
class CoroutineTest {
    companion object {
        @JvmField @RegisterExtension val redis = TestRedis()

        private val work by lazy { redis.start(Work::class.java).getBean(Work::class.java) }
    }

    @Test
    fun theLockLastsAcrossSuspensions(): Unit = runBlocking {
        val began = CompletableDeferred<Unit>()
        val value = CompletableDeferred<String>()
        val call = async {
            work.locked("suspended") {
                began.complete(Unit)
                value.await()
            }
        }
        began.await()
        assertThat(redis.isHeld("work:suspended")).isTrue()

        value.complete("value")

        assertThat(call.await()).isEqualTo("value")
        assertThat(redis.isHeld("work:suspended")).isFalse()
    }

    @Test
    fun coroutinesOfOneThreadExcludeEachOther(): Unit = runBlocking {
        var counter = 0
        List(50) {
                launch {
                    work.locked("counter") {
                        val read = counter
                        delay(1)
                        counter = read + 1
                    }
                }
            }
            .joinAll()

        assertThat(counter).isEqualTo(50)
    }

    @Test
    fun theCoroutineContextIsKept(): Unit =
        runBlocking(CoroutineName("caller")) {
            assertThat(work.locked("context") { currentCoroutineContext()[CoroutineName]?.name })
                .isEqualTo("caller")
        }

    @Test
    fun anExceptionReleases() {
        assertThatThrownBy { runBlocking { work.locked<Unit>("error") { throw IOException() } } }
            .isInstanceOf(IOException::class.java)
        assertThat(redis.isHeld("work:error")).isFalse()
    }

    @Test
    fun cancellationReleases(): Unit = runBlocking {
        val began = CompletableDeferred<Unit>()
        val job = launch {
            work.locked<Unit>("cancelled") {
                began.complete(Unit)
                awaitCancellation()
            }
        }
        began.await()

        job.cancelAndJoin()

        eventually { !redis.isHeld("work:cancelled") }
    }

    @Test
    fun aBusyLockIsThrownOrSkipped() {
        redis.rival().acquire("busy").use {
            assertThatThrownBy { runBlocking { work.impatient() } }
                .isInstanceOf(LockBusyException::class.java)
            assertThat(runBlocking { work.skipping() }).isNull()
            runBlocking { work.skippingUnit() }
        }
        assertThat(runBlocking { work.impatient() }).isEqualTo(1)
    }

    @Test
    fun aFlowIsLockedWhileItIsCollected(): Unit = runBlocking {
        for (held in listOf(work.flowing(), work.suspendedFlow())) {
            assertThat(redis.isHeld("flow")).isFalse()
            assertThat(held.toList()).containsExactly(true, true)
        }
        assertThat(redis.isHeld("flow")).isFalse()
    }

    @Test
    fun aFunctionThatIsNotOpenFailsStartUp() {
        assertThatThrownBy { redis.start(Closed::class.java) }
            .rootCause()
            .hasMessageContaining("the method is final")
    }

    @Test
    fun skippingAResultThatCannotBeNullFailsStartUp() {
        assertThatThrownBy { redis.start(Primitive::class.java) }
            .rootCause()
            .hasMessageContaining("nullable")
    }

    open class Work {
        @RedisLocked(name = "work", key = ["#id"])
        open suspend fun <T> locked(id: String, body: suspend () -> T): T = body()

        @RedisLocked(name = "busy", waitUpTo = "0") open suspend fun impatient(): Int = 1

        @RedisLocked(name = "busy", skipWhenBusy = true)
        open suspend fun skipping(): String? = "ran"

        @RedisLocked(name = "busy", skipWhenBusy = true)
        open suspend fun skippingUnit(): Unit = throw AssertionError("The body ran")

        @RedisLocked("flow")
        open fun flowing(): Flow<Boolean> = flow {
            emit(redis.isHeld("flow"))
            delay(20)
            emit(redis.isHeld("flow"))
        }

        @RedisLocked("flow") open suspend fun suspendedFlow(): Flow<Boolean> = flowing()
    }

    open class Closed {
        @RedisLocked("a") suspend fun work() = delay(1)
    }

    open class Primitive {
        @RedisLocked(name = "a", skipWhenBusy = true) open suspend fun work(): Int = 1
    }
}
