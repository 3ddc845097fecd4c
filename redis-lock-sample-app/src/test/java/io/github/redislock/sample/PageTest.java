package io.github.redislock.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.redislock.fixtures.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** The page in headless Chromium. */
@Tag("wide")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class PageTest {
    @AutoClose
    private static Sample sample;

    @AutoClose("quit")
    private static ChromeDriver browser;

    @BeforeAll
    static void start() {
        sample = Sample.start();
        ChromeOptions options = new ChromeOptions()
                .setBinary(Programs.find("chromium").toFile())
                .addArguments("--headless", "--disable-gpu", "--disable-dev-shm-usage", "--hide-scrollbars")
                .addArguments("--disable-background-networking", "--disable-component-update", "--disable-sync")
                .addArguments("--disable-quic", "--no-first-run")
                .addArguments(Programs.ROOT ? List.of("--no-sandbox") : List.of());
        browser = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(Programs.find("chromedriver").toFile())
                        .build(),
                options);
    }

    @BeforeEach
    void open() {
        resize(1180, 800);
        browser.get(sample.a().url());
    }

    @ParameterizedTest
    @CsvSource({"images, 3 images by 1 editor", "credit, 80 BTC", "transfer, 60 + 60 + 80 = 200 BTC"})
    void showsAStoryWithoutAndWithTheLock(String story, String expected) {
        one("[value=" + story + "]").click();
        press("#race");

        assertThat(text("#unlocked .verdict")).isEqualTo("Wrong");
        assertThat(text("#unlocked .expected")).isEqualTo(expected).isNotEqualTo(text("#unlocked .actual"));
        assertThat(text("#locked .verdict")).isEqualTo("Right");
        assertThat(text("#locked .actual")).isEqualTo(expected);
        assertThat(all("#locked .caller").stream().map(WebElement::getText))
                .containsExactly("A1", "A2", "A3", "A4", "B1", "B2", "B3", "B4");
        assertThat(all("#locked .bar.waiting")).hasSize(8);
        assertThat(all("#unlocked .bar.waiting")).isEmpty();
        assertThat(all("#locked .bar.A, #locked .bar.B").stream().map(bar -> bar.getRect().x))
                .as("where the holds begin")
                .hasSize(8)
                .doesNotHaveDuplicates();
    }

    /** Also leaves the picture that {@code docs/sample.png} is a copy of. */
    @Test
    void showsAStalledHolderLosingTheLockAndBeingFencedOff() throws IOException {
        press("#race");
        press("#stall");

        assertThat(one("#stalled .bar.lost").getRect().width).isPositive();
        assertThat(text("#stalled .actual")).isEqualTo("B1-front.jpg, B1-side.jpg, B1-back.jpg");
        assertThat(text("#events")).contains("onLost callback fires", "The database refuses", "LockLostException");
        photograph(1180, "sample.png");
    }

    @Test
    void typedTextStaysTextAndFitsAPhone() throws IOException {
        String markup = "<img/src=x/onerror=alert(1)><b>'&amp;\"</b>WWWWWWWWWWWWWWWWWWWW";
        resize(390, 800);
        one("[value=credit]").click();
        type(markup);
        press("#race");
        assertThat(text("#locked .actual")).isEqualTo("80 " + markup);
        assertThat(text("#race-title")).contains(markup);
        assertThat(number("document.documentElement.scrollWidth")).isEqualTo(390);
        one("[value=images]").click();
        type(markup);
        press("#stall");

        assertThat(text("#stall-title")).contains(markup);
        assertThat(all("main img, main b")).isEmpty();
        assertThat(number("document.documentElement.scrollWidth")).isEqualTo(390);
        photograph(390, "sample-phone.png");
    }

    @Test
    void showsACreditRaceWhileRedisIsFlushed() throws IOException {
        one("[value=flush]").click();
        press("#race");

        assertThat(text("#unlocked h3")).contains("With the lock alone", "Wrong");
        assertThat(text("#locked h3")).contains("commit guard", "Right");
        assertThat(text("#locked .actual")).isEqualTo("80 BTC");
        photograph(1180, "sample-flush.png");
    }

    @ParameterizedTest
    @CsvSource({"images, ' ', 3, Item", "credit, x, 72, Coin"})
    void aRefusalNamesTheFieldAndIsInViewOnAPhone(String story, String letter, int length, String field) {
        resize(375, 667);
        one("[value=" + story + "]").click();
        type(letter.repeat(length));
        one("#subject").sendKeys(Keys.ENTER);
        awaitEnd("#race");

        assertThat(text("#status")).startsWith(field + " must be 1 to 64 characters");
        assertThat(number("document.getElementById('status').getBoundingClientRect().bottom"))
                .isBetween(0, 667);
        assertThat(one("#race-result").isDisplayed()).isFalse();
    }

    @Test
    void theResultNamesTheItemAndTheKeyboardKeepsItsFocus() {
        type("kettle");
        one("#race").sendKeys(Keys.ENTER);
        awaitEnd("#race");

        assertThat(text("#race-title")).contains("kettle");
        assertThat(browser.switchTo().activeElement()).isEqualTo(one("#race"));
    }

    @Test
    void noResultStandsUnderAFormThatItDoesNotMatch() {
        press("#race");
        one("#subject").sendKeys("s");
        assertThat(one("#race-result").isDisplayed()).isFalse();

        browser.executeScript(
                "document.getElementById('race').click(); document.querySelector('[value=credit]').click()");
        awaitEnd("#race");
        assertThat(one("#race-result").isDisplayed()).isFalse();

        press("#race");
        press("#stall");
        assertThat(one("#race-result").isDisplayed()).isFalse();
        assertThat(one("#stall-result").isDisplayed()).isTrue();
    }

    @Test
    void aTypedNameIsKeptAcrossStories() {
        type("kettle");
        one("[value=credit]").click();
        assertThat(one("#subject").getDomProperty("value")).isEqualTo("BTC");
        one("[value=images]").click();
        assertThat(one("#subject").getDomProperty("value")).isEqualTo("kettle");
    }

    @Test
    void aRaceWhileRedisHangsSaysWhatItChanged() {
        type("hung");
        try (Session redis = new Session(sample.port("Redis"))) {
            redis.command("CLIENT", "PAUSE", "120000", "WRITE");
            try {
                press("#race");
            } finally {
                redis.command("CLIENT", "UNPAUSE");
            }
        }
        assertThat(text("#status"))
                .contains("unavailable", "already overwritten", "hung")
                .doesNotContain("Nothing");
    }

    /** The last, as B then works off the race's requests, and as the sample is killed. */
    @Test
    @Order(Integer.MAX_VALUE)
    void anInstanceThatHangsIsReportedAndAKillLeavesNoProcess() throws Exception {
        String b = sample.output().replaceAll("(?s).*Instance B .*?\\(pid (\\d+)\\).*", "$1");
        signal("STOP", b);
        try {
            press("#race");
        } finally {
            signal("CONT", b);
        }
        assertThat(text("#status")).contains("Instance B does not answer");

        sample.kill();
        assertThat(sample.children()).as("Redis and instance B").hasSize(2);
        await().atMost(Duration.ofMinutes(1))
                .until(() -> sample.children().stream()
                        .noneMatch(child -> child.info().command().isPresent()));
    }

    private static void signal(String signal, String pid) throws Exception {
        assertThat(new ProcessBuilder("sh", "-c", "kill -" + signal + " " + pid)
                        .start()
                        .waitFor())
                .isZero();
    }

    @Test
    void loadsNothingFromOutside() {
        press("#race");

        List<?> loaded =
                (List<?>) browser.executeScript("return performance.getEntriesByType('resource').map(r => r.name)");
        assertThat(loaded.stream().map(String::valueOf))
                .isNotEmpty()
                .allMatch(url -> url.startsWith(sample.a().url() + "/"));
    }

    private static void press(String button) {
        one(button).click();
        awaitEnd(button);
    }

    private static void awaitEnd(String button) {
        await().atMost(Duration.ofMinutes(1))
                .until(() -> !"true".equals(one(button).getDomAttribute("aria-disabled")));
    }

    private static void type(String text) {
        one("#subject").clear();
        one("#subject").sendKeys(text);
    }

    private static void resize(int width, int height) {
        browser.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", height, "deviceScaleFactor", 1.5, "mobile", false));
    }

    private static void photograph(int width, String file) throws IOException {
        resize(width, number("document.documentElement.scrollHeight"));
        Files.write(Path.of("target", file), browser.getScreenshotAs(OutputType.BYTES));
    }

    private static int number(String expression) {
        return ((Number) browser.executeScript("return " + expression)).intValue();
    }

    private static String text(String selector) {
        return one(selector).getText();
    }

    private static WebElement one(String selector) {
        return browser.findElement(By.cssSelector(selector));
    }

    private static List<WebElement> all(String selector) {
        return browser.findElements(By.cssSelector(selector));
    }
}
