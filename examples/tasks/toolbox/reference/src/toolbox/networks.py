from ipaddress import IPv4Address, IPv4Network, collapse_addresses, summarize_address_range

from toolbox.reading import filled_lines


def cidr() -> list[str]:
    blocks: list[IPv4Network] = []
    for line in filled_lines():
        first, dash, last = line.partition("-")
        blocks += summarize_address_range(IPv4Address(first), IPv4Address(last)) if dash else [IPv4Network(line)]
    return [str(block) for block in collapse_addresses(blocks)]
