package io.github.redislock.sample.images;

import io.github.redislock.sample.web.Name;
import jakarta.validation.Valid;
import jakarta.validation.constraints.NotNull;
import jakarta.validation.constraints.Size;
import java.util.List;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/items/{sku}/images")
class ImageController {
    private final ImageService service;
    private final ImageRepository images;

    ImageController(ImageService service, ImageRepository images) {
        this.service = service;
        this.images = images;
    }

    @GetMapping
    Images find(@PathVariable @Name String sku) {
        return new Images(images.find(sku));
    }

    @PutMapping
    Images replace(@PathVariable @Name String sku, @RequestBody @Valid Images body) {
        service.replace(sku, body.files());
        return body;
    }

    @ExceptionHandler
    ProblemDetail stale(StaleTokenException e) {
        return ProblemDetail.forStatusAndDetail(HttpStatus.CONFLICT, e.getMessage());
    }

    record Images(@NotNull @Size(max = 50) List<@Name String> files) {}
}
