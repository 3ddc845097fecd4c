package io.github.redislock.internal.link;

import io.github.redislock.internal.link.driver.Address;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * One node's answer to {@code CLUSTER NODES}. It is read here because the parsers of Spring Data and Jedis leave out
 * the epochs, and Lettuce may be absent.
 */
record ClusterView(List<Member> members) {

    static ClusterView parse(Address source, String text) {
        List<Member> members = new ArrayList<>();
        // <id> <ip:port@bus-port[,hostname]> <flags> <primary> <ping> <pong> <epoch> <link> <slots>...
        for (String line : text.lines().toList()) {
            List<String> fields = List.of(line.split(" ", -1));
            if (fields.size() < 8 || fields.get(2).matches(".*(noaddr|handshake).*")) {
                continue;
            }
            List<Range> slots = fields.subList(8, fields.size()).stream()
                    // Brackets mark a slot that is migrating.
                    .filter(range -> !range.startsWith("["))
                    .map(range -> range.split("-", -1))
                    .map(ends -> new Range(Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1])))
                    .toList();
            boolean myself = fields.get(2).contains("myself");
            String address = fields.get(1).split("[@,]", -1)[0];
            // A node that has met no other does not know its own address.
            members.add(new Member(
                    fields.get(0),
                    myself && address.startsWith(":") ? source : Address.parse(address, source),
                    myself,
                    Long.parseLong(fields.get(6)),
                    slots));
        }
        return new ClusterView(members);
    }

    List<Member> primaries() {
        return members.stream().filter(member -> !member.slots().isEmpty()).toList();
    }

    /**
     * Whether this view shows the same Cluster as the other. A node keeps its id when it is removed and used elsewhere,
     * so knowing itself proves nothing, unless it was the only member.
     */
    boolean isOfSameCluster(ClusterView other) {
        Set<String> known = other.members.stream().map(Member::id).collect(Collectors.toSet());
        Set<String> owners = other.primaries().stream().map(Member::id).collect(Collectors.toSet());
        long sharedOwners =
                members.stream().filter(member -> owners.contains(member.id())).count();
        long sharedMembers =
                members.stream().filter(member -> known.contains(member.id())).count();
        return !primaries().isEmpty() && (2 * sharedOwners > owners.size() || 2 * sharedMembers > known.size());
    }

    record Member(String id, Address address, boolean isSource, long epoch, List<Range> slots) {}

    record Range(int first, int last) {}
}
