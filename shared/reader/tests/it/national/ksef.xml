<Faktura xmlns="http://crd.gov.pl/wzor/2025/06/25/13775/">
<Podmiot1><DaneIdentyfikacyjne><NIP>0000000018</NIP><Nazwa>Żuraw sp. z o.o.</Nazwa></DaneIdentyfikacyjne></Podmiot1>
<Podmiot2><DaneIdentyfikacyjne><Nazwa>Fernhill Studio</Nazwa></DaneIdentyfikacyjne></Podmiot2>
<Fa>
  <KodWaluty>EUR</KodWaluty><P_1>2026-03-04</P_1><P_2>42</P_2>
  <P_13_1>100</P_13_1><P_14_1>23</P_14_1><P_14_1W>99.36</P_14_1W><P_13_7>10</P_13_7><P_15>133</P_15>
  <Adnotacje><P_17>2</P_17></Adnotacje>
  <FaWiersz><P_7>Work</P_7><P_8B>2</P_8B><P_11>110</P_11></FaWiersz>
  <Platnosc><TerminPlatnosci><Termin>2026-03-18</Termin></TerminPlatnosci><RachunekBankowy><NrRB>61109010140000071219812874</NrRB></RachunekBankowy></Platnosc>
</Fa>
</Faktura>
