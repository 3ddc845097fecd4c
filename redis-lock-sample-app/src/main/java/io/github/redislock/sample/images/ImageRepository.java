package io.github.redislock.sample.images;

import java.util.List;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;
import org.springframework.transaction.annotation.Transactional;

@Repository
public class ImageRepository {
    private final JdbcClient jdbc;

    ImageRepository(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    public List<String> find(String sku) {
        return jdbc.sql("select file_name from item_image where sku = ? order by sort_order, file_name")
                .param(sku)
                .query((row, number) -> row.getString(1))
                .list();
    }

    /** The token is checked in the transaction that writes, so no pause can come between the two. */
    @Transactional
    public void replace(String sku, List<String> files, long fencingToken) {
        fence(sku, fencingToken);
        replaceUnfenced(sku, files);
    }

    /** Two of these at once leave a mix: neither deletes the rows that the other has yet to commit. */
    @Transactional
    public void replaceUnfenced(String sku, List<String> files) {
        jdbc.sql("delete from item_image where sku = ?").param(sku).update();
        for (int i = 0; i < files.size(); i++) {
            jdbc.sql("insert into item_image (sku, sort_order, file_name) values (?, ?, ?)")
                    .params(sku, i, files.get(i))
                    .update();
        }
    }

    private void fence(String sku, long token) {
        int updated = jdbc.sql("update item set fencing_token = ? where sku = ? and fencing_token <= ?")
                .params(token, sku, token)
                .update();
        if (updated == 0) {
            // Either the item is new, or its row has a later token.
            try {
                jdbc.sql("insert into item (sku, fencing_token) values (?, ?)")
                        .params(sku, token)
                        .update();
            } catch (DuplicateKeyException e) {
                throw new StaleTokenException(token, e);
            }
        }
    }
}
