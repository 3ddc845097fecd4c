package io.github.redislock.sample.demo.race;

import io.github.redislock.sample.images.ImageRepository;
import io.github.redislock.sample.images.ImageService;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

@Component("images")
class ImageStory implements Story {
    private final ImageService service;
    private final ImageRepository images;

    ImageStory(ImageService service, ImageRepository images) {
        this.service = service;
        this.images = images;
    }

    static List<String> filesOf(Caller editor) {
        return Stream.of("front", "side", "back")
                .map(view -> editor.label() + "-" + view + ".jpg")
                .toList();
    }

    @Override
    public String title(String sku) {
        return "Product images: " + CALLERS + " editors each replace the images of \"" + sku + "\" with 3 of their own";
    }

    @Override
    public void reset(String sku) {
        images.replaceUnfenced(sku, List.of());
    }

    @Override
    public void act(String sku, Caller caller, boolean locked) {
        if (locked) {
            service.replace(sku, filesOf(caller));
        } else {
            images.replaceUnfenced(sku, filesOf(caller));
        }
    }

    @Override
    public String expected(String sku) {
        return summary(3, 1);
    }

    @Override
    public Stored actual(String sku) {
        List<String> files = images.find(sku);
        long editors =
                files.stream().map(file -> file.split("-", 2)[0]).distinct().count();
        return new Stored(summary(files.size(), editors), files);
    }

    private static String summary(int files, long editors) {
        return files + " images by " + editors + (editors == 1 ? " editor" : " editors");
    }
}
