package io.github.redislock.sample.accounts;

import io.github.redislock.sample.web.Amount;
import io.github.redislock.sample.web.Name;
import jakarta.validation.Valid;
import jakarta.validation.constraints.NotNull;
import jakarta.validation.constraints.Positive;
import java.math.BigDecimal;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/accounts/{merchantId}/{coin}")
class AccountController {
    private final AccountService service;
    private final AccountRepository accounts;

    AccountController(AccountService service, AccountRepository accounts) {
        this.service = service;
        this.accounts = accounts;
    }

    @GetMapping
    Balance find(@PathVariable @Positive long merchantId, @PathVariable @Name String coin) {
        return new Balance(accounts.balance(merchantId, coin));
    }

    @PostMapping("/credits")
    Balance credit(
            @PathVariable @Positive long merchantId, @PathVariable @Name String coin, @RequestBody @Valid Credit body) {
        return new Balance(service.credit(merchantId, coin, body.amount()));
    }

    @PostMapping("/transfers")
    Balance transfer(
            @PathVariable @Positive long merchantId,
            @PathVariable @Name String coin,
            @RequestBody @Valid Transfer body) {
        return new Balance(service.transfer(merchantId, body.to(), coin, body.amount()));
    }

    @ExceptionHandler
    ProblemDetail refused(TransferRefusedException e) {
        return ProblemDetail.forStatusAndDetail(HttpStatus.UNPROCESSABLE_CONTENT, e.getMessage());
    }

    record Credit(@Amount BigDecimal amount) {}

    record Transfer(@NotNull @Positive Long to, @Amount BigDecimal amount) {}

    record Balance(BigDecimal balance) {
        Balance {
            balance = balance.stripTrailingZeros();
        }
    }
}
