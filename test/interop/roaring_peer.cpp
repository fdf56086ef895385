/*
 * usage: roaring_peer FORMAT read|write|write-runs
 * CRoaring's side of an exchange: portable bytes to ids, one to a line, or ids to bytes.
 */
#include <iostream>
#include <iterator>
#include <string>
#include <vector>

#include <roaring/roaring.hh>
#include <roaring/roaring64map.hh>

/* CRoaring holds each id as a Member, and people read it as a Shown. */
template <typename Set, typename Member, typename Shown>
static int
convert(const std::string &action)
{
	if (action == "read")
	{
		const std::string bytes(std::istreambuf_iterator<char>(std::cin), {});
		const Set set = Set::readSafe(bytes.data(), bytes.size());

		for (const Member id : set)
			std::cout << static_cast<Shown>(id) << '\n';
		return set.getSizeInBytes() == bytes.size() ? 0 : 1;
	}

	Set set;

	for (Shown id; std::cin >> id;)
		set.add(static_cast<Member>(id));
	if (action == "write-runs")
		set.runOptimize();

	std::vector<char> bytes(set.getSizeInBytes());

	std::cout.write(bytes.data(), static_cast<std::streamsize>(set.write(bytes.data())));
	return 0;
}

int
main(int count, char **arguments)
{
	if (count != 3)
		return 2;

	const std::string format = arguments[1];

	if (format == "roaring64")
		return convert<Roaring64Map, uint64_t, int64_t>(arguments[2]);
	if (format == "roaring_int32")
		return convert<Roaring, uint32_t, int32_t>(arguments[2]);
	return convert<Roaring, uint32_t, uint32_t>(arguments[2]);
}
